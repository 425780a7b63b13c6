void work(int x, int e, int d) {
#pragma omp atomic compare capture
  if (x == e) { x = d; } return; // layers: error = atomic|expected|invalid
}
