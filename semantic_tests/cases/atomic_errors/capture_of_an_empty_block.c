void work(void) {
#pragma omp atomic capture
  {} // layers: error = atomic|expected
}
