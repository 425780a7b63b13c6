double work(const double *a, int n) {
  double sum = 0;
  int i;
#pragma omp parallel for num_threads(2) private(i) reduction(+:sum) schedule(static,5)
  for (i = 0; i < n; i++) sum += a[i];
  return sum;
}
