void work(int *a) {
#pragma omp for ordered
  for (int i = 1; i < 8; i++) {
#pragma omp ordered
    a[i] += a[i - 1];
  }
}
