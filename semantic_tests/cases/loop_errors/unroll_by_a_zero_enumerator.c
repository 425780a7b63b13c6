enum { FACTOR };

void work(void) {
#pragma omp for
#pragma omp unroll partial(FACTOR) // layers: error = positive
  for (int i = 0; i < 8; i++) {}
}
