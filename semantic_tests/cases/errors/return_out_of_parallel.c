void work(int *a) {
#pragma omp parallel
  {
    if (*a) return; // layers: error = return|branch
  }
}
