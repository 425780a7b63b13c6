void work(void) {
  for (int i = 0; i < 8; i++) {
#pragma omp single
    { continue; } // layers: error = continue|branch
  }
}
