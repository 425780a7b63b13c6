void work(void) {
  // layers: error = ordered
#pragma omp for collapse(2) ordered(1)
  for (int i = 0; i < 8; i++)
    for (int j = 0; j < 8; j++) {}
}
