enum { SIZE };

void work(void) {
#pragma omp tile sizes(SIZE) // layers: error = positive
  for (int i = 0; i < 8; i++) {}
}
