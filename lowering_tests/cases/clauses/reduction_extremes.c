/* Each thread's copy must start from the limit of its type, or it hides the real extreme. */
long spread(int n, const int *values) {
  int least = values[0], most = values[0];
#pragma omp parallel for reduction(min : least) reduction(max : most)
  for (int i = 1; i < n; i++) {
    least = values[i] < least ? values[i] : least;
    most = values[i] > most ? values[i] : most;
  }
  return (long)most - least;
}
