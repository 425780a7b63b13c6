void work(void) {
#pragma omp tile sizes(2, 2) // layers: error = loop
  for (int i = 0; i < 8; i++) {}
}
