void work(int x, int y, int e, int d) {
#pragma omp atomic compare
  x = x == e ? d : y; // layers: error = atomic|expected|invalid
}
