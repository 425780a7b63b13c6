void work(int n) {
#pragma omp parallel for lastprivate(n) private(n) // layers: error = private|more than on
  for (int i = 0; i < 8; i++) {}
}
