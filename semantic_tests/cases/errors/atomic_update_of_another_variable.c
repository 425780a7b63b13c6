void work(int x, int y) {
#pragma omp atomic update
  x = y + 1; // layers: error = atomic
}
