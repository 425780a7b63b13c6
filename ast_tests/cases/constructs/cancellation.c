void work(int *a) {
#pragma omp parallel
  {
#pragma omp cancel parallel if (a[0])
#pragma omp cancellation point parallel
    a[1] = 1;
  }
}
