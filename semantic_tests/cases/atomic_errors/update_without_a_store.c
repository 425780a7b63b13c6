void work(int x) {
#pragma omp atomic update
  -x; // layers: error = atomic|expected|invalid
}
