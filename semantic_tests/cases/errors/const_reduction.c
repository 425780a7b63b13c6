void work(void) {
  const int fixed = 1;
  // layers: error = const|fixed
#pragma omp parallel reduction(+ : fixed)
  {}
}
