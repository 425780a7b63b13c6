void work(int depth) {
  // layers: error = constant
#pragma omp for collapse(depth)
  for (int i = 0; i < 8; i++) {}
}
