void find_last(int &last, int n) {
  // layers: facts = lastprivate(last)
#pragma omp parallel for lastprivate(last)
  for (int i = 0; i < n; i++) last = 2 * i;
}
