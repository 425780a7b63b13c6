void work(int *a) {
#pragma omp parallel for
  //#pragma omp simd
  for (int i = 0; i < 8; i++) a[i] = 0;
}
