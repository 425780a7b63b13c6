void work(int *a) {
#pragma omp for ordered
  for (int i = 0; i < 4; i++) {
#pragma omp parallel
#pragma omp ordered // layers: error = nest
    a[i]++;
  }
#pragma omp for ordered
  for (int i = 0; i < 4; i++) {
#pragma omp task
#pragma omp ordered // layers: error = nest
    a[i]++;
  }
#pragma omp taskloop
  for (int i = 0; i < 4; i++) {
#pragma omp ordered simd // layers: error = nest|simd
    a[i]++;
  }
#pragma omp parallel
#pragma omp single
#pragma omp ordered // layers: error = nest
  a[0]++;
}
