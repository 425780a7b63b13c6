void work(int *a) {
#pragma omp task
  {
#pragma omp section // layers: error = section
    a[0]++;
  }
}
