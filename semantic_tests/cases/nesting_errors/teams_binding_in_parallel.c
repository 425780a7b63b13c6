void work(void) {
#pragma omp parallel
  {
    // layers: error = nest|teams
#pragma omp loop bind(teams)
    for (int i = 0; i < 8; i++) {}
  }
}
