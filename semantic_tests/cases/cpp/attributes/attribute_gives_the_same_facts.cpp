int count(const int *values, int n) {
  int found = 0;
  // layers: facts = reduction(found) shared(values) schedule(guided, 4)
  [[omp::directive(parallel for reduction(+ : found) schedule(guided, 4))]]
  for (int i = 0; i < n; i++) found += values[i] > 0;
  return found;
}
