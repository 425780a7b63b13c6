int length(int n) {
  int i;
  // layers: facts = for lastprivate(i)
#pragma omp parallel for lastprivate(i)
  for (i = 0; i < n; i++) {}
  return i;
}
