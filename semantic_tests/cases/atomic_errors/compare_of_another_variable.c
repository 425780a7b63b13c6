void work(int x, int y, int e, int d) {
#pragma omp atomic compare
  if (y == e) { x = d; } return; // layers: error = atomic|expected|invalid
}
