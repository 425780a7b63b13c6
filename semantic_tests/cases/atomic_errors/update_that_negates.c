void work(int x) {
#pragma omp atomic update
  x = -x; // layers: error = atomic|expected|invalid
}
