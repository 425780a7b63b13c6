double dot(const double *x, const double *y, int n) {
  double sum = 0;
  int i;
  // layers: facts = parallel shared(x, y)
  // layers: facts = for reduction(sum) private(i)
#pragma omp parallel for reduction(+ : sum)
  for (i = 0; i < n; i++) sum += x[i] * y[i];
  return sum;
}
