void work(int x) {
#pragma omp atomic update
  x = x < 3; // layers: error = atomic|expected|invalid
}
