void work(void) {
#pragma omp for ordered(2)
  for (int i = 1; i < 8; i++)
    for (int j = 1; j < 8; j++) {
      // layers: error = (loop|iteration) variable|iteration
#pragma omp ordered depend(sink : j - 1, i)
#pragma omp ordered depend(source)
    }
}
