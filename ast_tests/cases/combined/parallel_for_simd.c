void work(float *a) {
#pragma omp parallel for simd proc_bind(close) safelen(8)
  for (int i = 0; i < 64; i++) a[i] = 0;
}
