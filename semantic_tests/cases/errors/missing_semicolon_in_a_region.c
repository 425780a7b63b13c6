void work(int n) {
#pragma omp parallel
  { n = 1 n++; } // layers: error = expected ';'
}
