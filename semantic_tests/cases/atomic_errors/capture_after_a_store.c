void work(int x, int v) {
#pragma omp atomic capture
  { x = 1; v = x; } // layers: error = atomic|expected|invalid
}
