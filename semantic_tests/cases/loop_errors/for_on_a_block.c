// layers: openmp = 4.5
void work(int n) {
#pragma omp for // layers: error = for
  {
    n++;
  }
}
