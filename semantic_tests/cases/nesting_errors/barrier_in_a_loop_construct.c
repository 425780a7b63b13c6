void work(void) {
#pragma omp parallel loop
  for (int i = 0; i < 8; i++) {
#pragma omp barrier // layers: error = nest|inside
  }
}
