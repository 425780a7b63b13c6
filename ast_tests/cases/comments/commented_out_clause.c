void work(int *a) {
#pragma omp single /* nowait */ // private(a)
  a[0] = 1;
}
