// No directive takes this loop, so its counter stays shared.
void spawn(int *a, int n) {
  int i;
#pragma omp parallel
#pragma omp single
  for (i = 0; i < n; i++) {
    // layers: facts = shared(i, a)
#pragma omp task
    a[i] = i;
#pragma omp taskwait
  }
}
