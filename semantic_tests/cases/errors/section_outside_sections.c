void work(int *a) {
  // layers: error = section
#pragma omp section
  *a = 0;
}
