// Macros, enumerators and constants all count as explicit.
#define WARP 32
#define THREADS (3 * WARP)

enum { TEAMS = 7 };

void fill(int *a, int n) {
  const int few = 3;
#pragma omp target teams distribute parallel for num_teams(TEAMS) num_threads(THREADS) map(from : a[0 : n])
  for (int i = 0; i < n; i++) a[i] = i;
#pragma omp target teams distribute parallel for num_teams(few) num_threads(WARP + 1) map(from : a[0 : n])
  for (int i = 0; i < n; i++) a[i] = -i;
}
