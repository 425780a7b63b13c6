void add(int *a, int n, int step) {
  int i;
  // layers: facts = shared(a, n) firstprivate(step)
  // layers: facts = for private(i)
#pragma omp parallel for default(none) shared(a, n) firstprivate(step)
  for (i = 0; i < n; i++) a[i] += step;
}
