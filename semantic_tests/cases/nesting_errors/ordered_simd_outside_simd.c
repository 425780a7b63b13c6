void work(void) {
#pragma omp for ordered
  for (int i = 0; i < 8; i++) {
    // layers: error = simd
#pragma omp ordered simd
    {}
  }
}
