// layers: flags = -DLEVEL=2
void work(int *a) {
#if LEVEL == 1
#pragma omp single
#elif LEVEL == 2
#pragma omp task
#else
#pragma omp master
#endif
  a[0] = 1;
}
