void work(int *a) {
#if 0
#pragma omp no such directive (((
#endif
#pragma omp critical
  a[0] = 1;
}
