void work(void) {
#pragma omp for
  for (int i = 0; i < 8; i == i + 1) {} // layers: error = canonical|increment
}
