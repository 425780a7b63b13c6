void clear(int *a, int n) {
  // layers: facts = for schedule(dynamic, 1)
#pragma omp target teams distribute parallel for schedule(dynamic) map(from : a[0 : n])
  for (int i = 0; i < n; i++) a[i] = 0;
}
