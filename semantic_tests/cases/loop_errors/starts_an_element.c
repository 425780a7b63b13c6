void work(int *p) {
#pragma omp for
  for (p[0] = 0; p[0] < 8; p[0]++) {} // layers: error = canonical|init|expected|iteration
}
