// Clauses on nested directives count like those of the compound one.
void fill(int *a, int n) {
#pragma omp target map(from : a[0 : n])
#pragma omp teams num_teams(12) thread_limit(96)
#pragma omp distribute parallel for
  for (int i = 0; i < n; i++) a[i] = i;
#pragma omp target map(from : a[0 : n])
  {
#pragma omp parallel for num_threads(40)
    for (int i = 0; i < n; i++) a[i] = -i;
  }
}
