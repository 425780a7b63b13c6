void work(int n) {
#pragma omp parallel
  n = 1 + ; // layers: error = expression|unexpected
}
