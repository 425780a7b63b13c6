void work(int x, int y, int v) {
#pragma omp atomic capture
  { v = y; x += 1; } // layers: error = atomic
}
