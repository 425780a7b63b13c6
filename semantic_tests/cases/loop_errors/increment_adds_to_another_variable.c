void work(int n) {
#pragma omp for
  for (int i = 0; i < 8; i = n + 1) {} // layers: error = canonical|increment
}
