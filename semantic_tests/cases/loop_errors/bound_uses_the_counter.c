void work(void) {
#pragma omp for
  for (int i = 1; i < 2 * i; i++) {} // layers: error = depend|refers
}
