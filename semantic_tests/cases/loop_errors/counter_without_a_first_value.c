void work(void) {
#pragma omp for
  for (int i; i < 8; i++) {} // layers: error = canonical|init|expected
}
