void work(void) {
#pragma omp for // layers: error = loop|for
#pragma omp simd
  for (int i = 0; i < 8; i++) {}
}
