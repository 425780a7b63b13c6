void work(int *p) {
#pragma omp target map(p[0:missing]) // layers: error = missing
  {}
}
