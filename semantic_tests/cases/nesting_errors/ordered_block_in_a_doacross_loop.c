void work(void) {
#pragma omp for ordered(1)
  for (int i = 0; i < 8; i++) {
    // layers: error = ordered
#pragma omp ordered
    {}
  }
}
