void work(void) {
#pragma omp parallel
  {
    // layers: error = nest|inside
#pragma omp cancel for
  }
}
