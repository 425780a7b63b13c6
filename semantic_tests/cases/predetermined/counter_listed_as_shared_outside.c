void clear(int *a, int n) {
  int i = 0;
  // layers: facts = shared(i)
#pragma omp parallel shared(i)
  {
    a[n] = i;
    // layers: facts = private(i)
#pragma omp for
    for (i = 0; i < n; i++) a[i] = 0;
  }
}
