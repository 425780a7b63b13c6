// Values that only the run knows pass through unchanged, as they are at each launch.
struct options {
  int teams, threads;
};

void fill(int *a, int n, int block, const struct options *options) {
#pragma omp target teams distribute parallel for num_teams((n + block - 1) / block) num_threads(block) \
    map(from : a[0 : n])
  for (int i = 0; i < n; i++) a[i] = i;
  block *= 2;
#pragma omp target teams distribute parallel for num_teams(options->teams) num_threads(block) \
    map(from : a[0 : n])
  for (int i = 0; i < n; i++) a[i] = -i;
}
