// `always` is a bit of its own, on the items that have it.
void refresh(int *a, int *b, int n) {
#pragma omp target data map(alloc : a[0 : n]) map(to : b[0 : n])
#pragma omp target map(always, tofrom : a[0 : n]) map(to : b[0 : n])
  for (int i = 0; i < n; i++) a[i] += b[i];
}
