void work(void) {
  // layers: error = missing
#pragma omp parallel private(missing)
  {}
}
