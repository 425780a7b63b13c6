void work(int n) {
  // layers: error = loop|for
#pragma omp for
  while (n) n--;
}
