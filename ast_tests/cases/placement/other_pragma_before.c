void work(int *a) {
#pragma GCC diagnostic push
#pragma omp parallel
  a[0] = 1;
#pragma GCC diagnostic pop
}
