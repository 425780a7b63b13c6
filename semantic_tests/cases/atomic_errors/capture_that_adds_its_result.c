void work(int x, int v) {
#pragma omp atomic capture
  v += x++; // layers: error = atomic|expected|invalid
}
