void send(int);
void run() {
  auto post = [](int message) {
    int twice = 2 * message;
    // layers: facts = firstprivate(message, twice)
#pragma omp task
    send(message + twice);
  };
  post(1);
}
