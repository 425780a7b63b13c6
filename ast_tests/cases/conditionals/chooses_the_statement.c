void work(int *a) {
#pragma omp parallel
#ifdef TRACE
  { a[1] = 1; }
#else
  a[0] = 1;
#endif
}
