void work(void) {
#pragma omp for
  for (int i = 1; i < 8; i = i * 2) {} // layers: error = canonical|increment
}
