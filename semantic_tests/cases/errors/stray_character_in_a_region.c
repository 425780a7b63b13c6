void work(int n) {
#pragma omp parallel
  n = 1 ` 2; // layers: error = stray|expected
}
