// A clause on a directive nested in a target region decides the launch as one on target does.
struct shape { int threads; struct { int teams; } grid; };

void work(int *a, int n, struct shape shape) {
  const int wide = 2048;
#pragma omp target map(a[0:n])
#pragma omp teams num_teams(shape.grid.teams) thread_limit(n + 1)
#pragma omp distribute parallel for num_threads(-n * -2)
  for (int i = 0; i < shape.threads; i++) a[i] = i;
#pragma omp target map(a[0:n])
#pragma omp parallel for num_threads(n / 2)
  for (int i = 0; i < n; i++) a[i] = i;
#pragma omp target map(a[0:n])
#pragma omp parallel for num_threads(n > 8 ? 96 : (char)n)
  for (int i = 0; i < n; i++) a[i] = i;
#pragma omp target parallel for map(a[0:n]) num_threads(a[0])
  for (int i = 1; i < n; i++) a[i] = i;
#pragma omp target teams distribute parallel for map(a[0:n]) thread_limit(wide) num_threads(1)
  for (int i = 0; i < n; i++) a[i] = i;
#pragma omp target teams map(a[0:n]) num_teams(3) thread_limit(48)
#pragma omp distribute
  for (int i = 0; i < n; i++) {
#pragma omp parallel for num_threads(32)
    for (int j = 0; j < 4; j++) a[i] = j;
  }
}
