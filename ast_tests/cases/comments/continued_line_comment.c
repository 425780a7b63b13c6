void work(int *a) {
  // The backslash makes the next line part of this comment. \
#pragma omp critical
  a[0] = 1;
#pragma omp flush
}
