enum { DEPTH = 7 / 8 };
void work(void) {
  // layers: error = positive
#pragma omp for collapse(DEPTH)
  for (int i = 0; i < 8; i++) {}
}
