void work(int n) {
#pragma omp target // layers: error = teams
  {
    n++;
#pragma omp teams
    {}
  }
}
