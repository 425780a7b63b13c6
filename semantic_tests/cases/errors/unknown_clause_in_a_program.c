void work(void) {
#pragma omp parallel schedule(static) // layers: error = schedule
  {}
}
