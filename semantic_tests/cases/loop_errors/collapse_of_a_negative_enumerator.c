enum { DEPTH = -1 };

void work(void) {
#pragma omp for collapse(DEPTH) // layers: error = positive
  for (int i = 0; i < 8; i++) {}
}
