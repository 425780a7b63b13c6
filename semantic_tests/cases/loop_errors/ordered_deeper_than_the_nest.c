void work(void) {
#pragma omp for ordered(2) // layers: error = loop
  for (int i = 0; i < 8; i++) {}
}
