void work(void) {
#pragma omp parallel
  {
    // layers: error = nest|inside
#pragma omp distribute
    for (int i = 0; i < 8; i++) {}
  }
}
