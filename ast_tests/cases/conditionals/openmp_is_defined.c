void work(int *a) {
#ifdef _OPENMP
#pragma omp parallel
#endif
#ifndef _OPENMP
#pragma omp single
#endif
  a[0] = 1;
}
