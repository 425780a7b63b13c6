void clear(int *a, int n) {
  // layers: facts = schedule(static)
#pragma omp for schedule(static)
  for (int i = 0; i < n; i++) a[i] = 0;
}
