enum { SHALLOW = 1, DEEP };

void work(void) {
#pragma omp for collapse(DEEP) ordered(SHALLOW) // layers: error = ordered
  for (int i = 0; i < 8; i++)
    for (int j = 0; j < 8; j++) {}
}
