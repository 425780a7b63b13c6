void work(void) {
#pragma omp for ordered
  for (int i = 0; i < 8; i++) {
#pragma omp critical
#pragma omp ordered // layers: error = nest|inside
    {}
  }
}
