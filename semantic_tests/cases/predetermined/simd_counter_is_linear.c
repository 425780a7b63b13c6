void clear(float *a, int n) {
  int i;
  // layers: facts = linear(i)
#pragma omp simd
  for (i = 0; i < n; i++) a[i] = 0;
}
