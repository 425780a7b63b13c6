void clear(int *a, int n) {
  // layers: facts = schedule(monotonic: dynamic, 1)
#pragma omp for schedule(monotonic : dynamic)
  for (int i = 0; i < n; i++) a[i] = 0;
  // layers: facts = schedule(nonmonotonic: guided, 2)
#pragma omp for schedule(nonmonotonic : guided, 2)
  for (int i = 0; i < n; i++) a[i] = 1;
}
