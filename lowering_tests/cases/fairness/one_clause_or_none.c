// What no clause fixes may be shaped, but a region without teams has just one.
void fill(int *a, int n) {
#pragma omp target teams distribute parallel for num_teams(5) map(from : a[0 : n])
  for (int i = 0; i < n; i++) a[i] = 1;
#pragma omp target teams distribute parallel for num_threads(33) map(from : a[0 : n])
  for (int i = 0; i < n; i++) a[i] = 2;
#pragma omp target teams distribute parallel for map(from : a[0 : n])
  for (int i = 0; i < n; i++) a[i] = 3;
#pragma omp target parallel for map(from : a[0 : n])
  for (int i = 0; i < n; i++) a[i] = 4;
}
