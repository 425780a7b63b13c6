void work(void) {
#pragma omp sections
  {
    // layers: error = nest|inside
#pragma omp master
    {}
  }
}
