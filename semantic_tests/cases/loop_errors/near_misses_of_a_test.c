// Each loop differs from the canonical form in its test alone.
void work(int n) {
#pragma omp for
  for (int i = n; i; i--) {} // layers: error = predicate|compar|condition
#pragma omp for
  for (int i = 0; i < n && n; i++) {} // layers: error = predicate|compar|condition
#pragma omp for
  for (int i = 0; i + 1 < n; i++) {} // layers: error = predicate|compar|condition
#pragma omp for
  for (int i = 0; n - i; i++) {} // layers: error = predicate|compar|condition
}
