void work(float *a) {
#pragma omp taskloop simd num_tasks(4) nogroup
  for (int i = 0; i < 64; i++) a[i] = 0;
}
