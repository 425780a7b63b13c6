void work(int x, int e, int d) {
#pragma omp atomic compare
  if (x == e) { x += d; } // layers: error = atomic|expected|invalid
}
