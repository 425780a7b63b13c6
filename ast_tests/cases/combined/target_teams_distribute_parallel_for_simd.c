void work(float *a) {
#pragma omp target teams distribute parallel for simd map(from : a[0 : 64]) dist_schedule(static, 16)
  for (int i = 0; i < 64; i++) a[i] = 0;
}
