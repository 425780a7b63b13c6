void work(int x) {
#pragma omp atomic compare
  x += 1; // layers: error = atomic|expected|invalid
}
