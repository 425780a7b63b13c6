void work(int x, int y, int r, int e, int d) {
#pragma omp atomic compare capture
  { r = x == e; if (y) { x = d; } } // layers: error = atomic|expected|invalid
}
