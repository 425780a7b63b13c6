void work(int i) {
#pragma omp for
  for (i += 1; i < 8; i++) {} // layers: error = canonical|init|expected
}
