void work(int i, int *p) {
#pragma omp for
  for (i |= 1; i < 9; i++) {} // layers: error = start|initiali|iteration
}
