void work(int x, int y, int v, int e, int d) {
#pragma omp atomic compare capture
  if (x == e) { x = d; } else { v = y; } // layers: error = atomic|expected|invalid
}
