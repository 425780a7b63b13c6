struct Tally {
  long total;
  void sum(const int *values, int n);
};
void Tally::sum(const int *values, int n) {
  // layers: facts = reduction(total)
#pragma omp parallel for reduction(+ : total)
  for (int i = 0; i < n; i++) total += values[i];
}
