void work(float *a) {
#pragma omp target simd map(from : a[0 : 64])
  for (int i = 0; i < 64; i++) a[i] = 0;
}
