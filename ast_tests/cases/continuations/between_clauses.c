void work(int *a, int n) {
  int scratch;
#pragma omp parallel for \
    private(scratch)     \
    shared(a, n)         \
    schedule(static, 2)
  for (int i = 0; i < n; i++) a[i] = scratch = i;
}
