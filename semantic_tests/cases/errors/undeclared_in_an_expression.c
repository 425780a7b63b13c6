void work(void) {
#pragma omp parallel num_threads(workers + 1) // layers: error = workers
  {}
}
