void work(void) {
#pragma omp for collapse(2)
  for (int i = 1; i < 8; i++)
    for (int j = 0; j < 8; j += i) {} // layers: error = depend|refers
}
