void work(int *a) {
#pragma omp task
  {
    // layers: error = nest|inside
#pragma omp single
    *a = 0;
  }
}
