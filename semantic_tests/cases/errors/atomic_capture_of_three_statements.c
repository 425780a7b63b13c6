void work(int x, int v) {
#pragma omp atomic capture
  { v = x; x += 1; x += 2; } // layers: error = atomic|expected
}
