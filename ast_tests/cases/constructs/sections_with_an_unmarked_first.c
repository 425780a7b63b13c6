void work(int *a) {
#pragma omp sections nowait
  {
    a[0] = 1;
#pragma omp section
    a[1] = 1;
  }
}
