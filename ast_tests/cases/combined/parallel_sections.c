void work(int *a) {
#pragma omp parallel sections num_threads(2)
  {
#pragma omp section
    a[0] = 1;
#pragma omp section
    { a[1] = 1; }
  }
}
