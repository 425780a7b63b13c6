void work(int *a) {
#pragma omp parallel
  a[0] = 1; a[1] = 2;
#pragma omp barrier
}
