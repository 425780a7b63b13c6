void work(int i) {
#pragma omp parallel for firstprivate(i)
  for (i = 0; i < 8; i++) {} // layers: error = (loop|iteration) variable
}
