void work(int x) {
#pragma omp atomic write
  x += 1; // layers: error = atomic|expected|invalid
}
