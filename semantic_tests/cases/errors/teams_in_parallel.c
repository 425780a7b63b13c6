void work(int *a) {
#pragma omp parallel
  {
    // layers: error = teams|nest
#pragma omp teams
    *a = 0;
  }
}
