void work(void) {
#pragma omp for order(concurrent)
  for (int i = 0; i < 8; i++) {
    // layers: error = order
#pragma omp critical
    {}
  }
}
