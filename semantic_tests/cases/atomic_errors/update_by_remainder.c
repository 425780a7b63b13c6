void work(int x) {
#pragma omp atomic update
  x %= 3; // layers: error = atomic|expected|invalid
}
