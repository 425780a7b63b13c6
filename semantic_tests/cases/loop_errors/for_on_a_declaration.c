void work(void) {
#pragma omp for // layers: error = loop|for|expected
  int i;
}
