void work(void) {
  for (int i = 0; i < 8; i++) {
#pragma omp critical
    { break; } // layers: error = break|branch
  }
}
