void work(int i) {
#pragma omp for
  for (i = i + 1; i < 9; i++) {} // layers: error = depend|refers
}
