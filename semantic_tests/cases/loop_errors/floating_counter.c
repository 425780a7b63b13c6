void work(void) {
#pragma omp for
  for (double x = 0; x < 8; x++) {} // layers: error = integer|invalid type
}
