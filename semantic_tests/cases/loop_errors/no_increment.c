void work(void) {
#pragma omp for
  for (int i = 0; i < 8;) {} // layers: error = canonical|increment
}
