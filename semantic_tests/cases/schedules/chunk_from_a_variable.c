void clear(int *a, int n, int chunk) {
  // layers: facts = schedule(guided, chunk)
#pragma omp for schedule(guided, chunk)
  for (int i = 0; i < n; i++) a[i] = 0;
}
