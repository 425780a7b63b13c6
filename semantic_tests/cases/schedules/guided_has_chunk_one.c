void clear(int *a, int n) {
  // layers: facts = schedule(guided, 1)
#pragma omp parallel for schedule(guided)
  for (int i = 0; i < n; i++) a[i] = 0;
}
