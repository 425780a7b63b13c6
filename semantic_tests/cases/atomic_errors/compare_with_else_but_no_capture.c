void work(int x, int v, int e, int d) {
#pragma omp atomic compare
  if (x == e) { x = d; } else { v = x; } // layers: error = atomic|expected|invalid
}
