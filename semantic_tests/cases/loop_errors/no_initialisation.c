void work(int i) {
#pragma omp for
  for (; i < 8; i++) {} // layers: error = canonical|iteration
}
