// Each construct forks, defers or offloads only when its own condition holds.
// layers: kernels = 1
void smooth(double *cells, int n, int depth) {
#pragma omp parallel if (n > 64) num_threads(depth + 1)
#pragma omp single
  {
#pragma omp task if (depth < 3)
    cells[0] = 0;
  }
#pragma omp target data map(tofrom : cells[0 : n]) if (n >= 1000)
  {
#pragma omp target teams distribute parallel for if (target : n >= 1000)
    for (int i = 1; i < n; i++) cells[i] /= 2;
#pragma omp target update from(cells[0 : 1]) if (n >= 1000 && depth != 0)
  }
}
