void work(int x, int v) {
#pragma omp atomic read
  v = x + 1; // layers: error = atomic|expected|invalid|lvalue
}
