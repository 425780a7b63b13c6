void work(int *a) {
  /* This comment ends
     on the directive's line. */ #pragma omp parallel
  a[0] = 1;
#pragma omp barrier
}
