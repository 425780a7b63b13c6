void work(int *a) {
#pragma omp masked filter(1)
  a[0] = 1;
}
