void work(int x, int d) {
#pragma omp atomic compare
  if (x) { x = d; } // layers: error = atomic|expected|invalid
}
