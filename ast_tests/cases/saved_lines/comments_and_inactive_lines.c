void work(int *a) {
//#pragma omp parallel for
#if 0
  #pragma omp target map(a[0:8])
#endif
#pragma omp critical(update)
  a[0]++;
/* #pragma omp barrier */
}
