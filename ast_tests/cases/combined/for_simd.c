void work(float *a) {
#pragma omp for simd simdlen(4) nowait
  for (int i = 0; i < 64; i++) a[i] = 0;
}
