void work(int x, int v) {
#pragma omp atomic read
  v = -x; // layers: error = atomic|expected|invalid|lvalue
}
