void work(int *a) {
#pragma omp parallel
  {
    a[0] = 1;
#pragma omp barrier
  }
#pragma omp taskwait
}
