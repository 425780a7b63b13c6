void work(int x, int e) {
#pragma omp atomic compare
  if (x <= e) { x = e; } // layers: error = atomic|expected|invalid
}
