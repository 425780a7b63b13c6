void work(int x, int v, int d) {
#pragma omp atomic compare capture
  { v = x; x = d; } // layers: error = atomic|expected|invalid
}
