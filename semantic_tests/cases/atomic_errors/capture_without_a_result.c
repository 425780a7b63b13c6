void work(int x) {
#pragma omp atomic capture
  x++; // layers: error = atomic|expected|invalid
}
