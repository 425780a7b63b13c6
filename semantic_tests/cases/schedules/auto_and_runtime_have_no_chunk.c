void clear(int *a, int n) {
  // layers: facts = schedule(auto)
#pragma omp for schedule(auto)
  for (int i = 0; i < n; i++) a[i] = 0;
  // layers: facts = schedule(runtime)
#pragma omp for schedule(runtime)
  for (int i = 0; i < n; i++) a[i] = 1;
}
