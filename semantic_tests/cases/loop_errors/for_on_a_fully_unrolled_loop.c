void work(void) {
#pragma omp for
#pragma omp unroll full // layers: error = loop
  for (int i = 0; i < 8; i++) {}
}
