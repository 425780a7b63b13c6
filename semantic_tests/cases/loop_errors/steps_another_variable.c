void work(int n) {
#pragma omp for
  for (int i = 0; i < 8; n++) {} // layers: error = canonical|increment
}
