void work(int x, int v) {
#pragma omp atomic capture
  v = x = 1; // layers: error = atomic|expected|invalid
}
