int count(void) {
  int threads = 0, highest = 0;
  // layers: facts = reduction(threads, highest)
#pragma omp parallel reduction(+ : threads) reduction(max : highest)
  {
    threads++;
    highest = 1;
  }
  return threads + highest;
}
