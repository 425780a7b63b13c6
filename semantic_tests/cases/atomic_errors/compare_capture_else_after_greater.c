void work(int x, int v, int e) {
#pragma omp atomic compare capture
  if (x > e) { x = e; } else { v = x; } // layers: error = atomic|expected|invalid
}
