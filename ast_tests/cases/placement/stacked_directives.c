void work(int *a) {
#pragma omp parallel
#pragma omp single
#pragma omp task
#pragma omp critical
  a[0]++;
}
