void work(int x, int r, int e, int d) {
#pragma omp atomic capture
  { r = x == e; if (r) { x = d; } } // layers: error = atomic|expected|invalid
}
