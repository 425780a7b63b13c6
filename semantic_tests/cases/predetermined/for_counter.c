void clear(int *a, int n) {
  int i;
  // layers: facts = shared(a, n)
#pragma omp parallel
  // layers: facts = private(i)
#pragma omp for
  for (i = 0; i < n; i++) a[i] = 0;
}
