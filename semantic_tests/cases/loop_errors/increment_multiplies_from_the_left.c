void work(void) {
#pragma omp for
  for (int i = 1; i < 8; i = 2 * i) {} // layers: error = canonical|increment
}
