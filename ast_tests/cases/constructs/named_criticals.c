void work(int *a) {
#pragma omp critical(outer)
  {
#pragma omp critical(inner)
    a[0]++;
  }
}
