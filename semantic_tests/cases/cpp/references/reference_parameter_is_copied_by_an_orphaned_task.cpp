void send(int);
void post(int &message) {
  // layers: facts = firstprivate(message)
#pragma omp task
  send(message);
}
