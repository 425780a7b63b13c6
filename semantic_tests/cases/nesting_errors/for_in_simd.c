void work(int *a) {
#pragma omp simd
  for (int i = 0; i < 8; i++) {
    // layers: error = nest|inside
#pragma omp for
    for (int j = 0; j < 8; j++) a[i] += j;
  }
}
