void work(int *a) {
#pragma omp sections
  a[0] = 1; // layers: error = brace|compound|expected
}
