void work(int *a) {
#pragma omp parallel
  {
#pragma omp single
    a[0] = 1;
#pragma omp barrier
#pragma omp master
    a[1] = 1;
#pragma omp flush
#pragma omp single nowait
    a[2] = 1;
  }
}
