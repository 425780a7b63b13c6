void work(int n) {
#pragma omp parallel
  { n++; } n++; // layers: error = end of input|expected
