void clear(int *a, int n) {
  // layers: facts = schedule(dynamic, 1)
#pragma omp for schedule(dynamic)
  for (int i = 0; i < n; i++) a[i] = 0;
}
