void copy(int n, double from[n], double *to) {
  // layers: facts = shared(n, from, to)
#pragma omp parallel
  to[n - 1] = from[n - 1];
}
