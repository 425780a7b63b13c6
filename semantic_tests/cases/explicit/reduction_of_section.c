void histogram(const int *data, int n) {
  int bins[8] = {0};
  // layers: facts = reduction(bins) shared(data)
#pragma omp parallel for reduction(+ : bins[0 : 8])
  for (int i = 0; i < n; i++) bins[data[i] & 7]++;
}
