void send(int);
void post(int &message) {
  // layers: facts = shared(message)
#pragma omp parallel
  {
    // layers: facts = shared(message)
#pragma omp task
    send(message);
  }
}
