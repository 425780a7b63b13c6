void work(int n) {
#pragma omp parallel
  { else n++; } // layers: error = else|expected|expression
}
