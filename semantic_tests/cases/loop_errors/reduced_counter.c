void work(int i) {
#pragma omp parallel for reduction(+ : i) // layers: error = (loop|iteration) variable
  for (i = 0; i < 8; i++) {}
}
