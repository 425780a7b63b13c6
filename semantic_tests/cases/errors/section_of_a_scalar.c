void work(int n) {
#pragma omp target map(n[0:2]) // layers: error = array
  {}
}
