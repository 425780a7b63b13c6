void send(int);
void run() {
  [[omp::directive(parallel)]] {
    send(1);
    [[omp::directive(barrier)]];
    send(2);
  }
}
