void work(float *a, float *b, int j) {
#pragma omp simd aligned(a, b : 16) linear(j : 2) simdlen(4) safelen(8)
  for (int i = 0; i < 64; i++) {
    a[i] = b[j];
    j += 2;
  }
}
