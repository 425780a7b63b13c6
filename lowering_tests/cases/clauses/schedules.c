// The kind, the chunk size and the binding reach the runtime.
void sweep(int *cells, int n, int chunk) {
#pragma omp parallel proc_bind(spread)
  {
#pragma omp for schedule(static, 3)
    for (int i = 0; i < n; i++) cells[i] = i;
#pragma omp for schedule(monotonic : dynamic, chunk)
    for (int i = 0; i < n; i++) cells[i] += 1;
#pragma omp for schedule(guided)
    for (int i = 0; i < n; i++) cells[i] *= 2;
#pragma omp for schedule(runtime) ordered
    for (int i = 1; i < n; i++) {
#pragma omp ordered
      cells[i] += cells[i - 1];
    }
  }
}
