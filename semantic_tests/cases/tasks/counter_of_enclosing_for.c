void spawn(int *a, int n) {
  int i;
#pragma omp parallel for
  for (i = 0; i < n; i++) {
    // layers: facts = firstprivate(i) shared(a)
#pragma omp task
    a[i] = i;
  }
}
