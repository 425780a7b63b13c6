void work(void) {
#pragma omp target teams
  {
    // layers: error = nest|inside
#pragma omp single
    {}
  }
}
