void work(int *a) {
#pragma omp critical
  a[0]
      += a[1]
      + a[2];
}
