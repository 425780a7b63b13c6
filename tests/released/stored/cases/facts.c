void axpy(float *x, float alpha, int n) {
  float y[64] = {0};
  int i;
  // layers: facts = target map(to: x) map(tofrom: y) firstprivate(alpha, n)
  // layers: facts = teams shared(y, alpha)
  // layers: facts = parallel shared(y, alpha)
  // layers: facts = for private(i)
#pragma omp target teams distribute parallel for map(to : x[0 : n])
  for (i = 0; i < n; i++) y[i] += alpha * x[i];
}
