void fill(int n) {
  int a[32];
  // layers: facts = firstprivate(n) map(tofrom: a)
#pragma omp target
  // layers: facts = parallel shared(a)
#pragma omp parallel for
  for (int i = 0; i < 32; i++) a[i] = n;
}
