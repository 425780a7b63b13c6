void work(int x, int e, int d) {
#pragma omp atomic compare
  x = x != e ? d : x; // layers: error = atomic|expected|invalid
}
