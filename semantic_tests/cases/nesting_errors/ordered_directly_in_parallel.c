void work(void) {
#pragma omp parallel
#pragma omp ordered // layers: error = ordered|nest
  {}
}
