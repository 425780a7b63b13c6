void work(int x, int r, int e, int d) {
#pragma omp atomic compare capture
  { r = x == e; while (r) { x = d; } } // layers: error = atomic|expected|invalid
}
