int spread(int *a, int n) {
  int j = 0;
  // layers: facts = linear(j)
#pragma omp simd linear(j : 2)
  for (int i = 0; i < n; i++) {
    a[j] = i;
    j += 2;
  }
  return j;
}
