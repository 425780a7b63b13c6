void work(int *a) {
#pragma omp parallel
  {
    /*
#pragma omp barrier
#pragma omp single
    */
    a[0] = 1;
  }
}
