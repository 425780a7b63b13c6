// With `depend`, `ordered` stands alone.
void work(int *a) {
#pragma omp for ordered(1)
  for (int i = 1; i < 8; i++) {
#pragma omp ordered depend(sink : i - 1)
    a[i] += a[i - 1];
#pragma omp ordered depend(source)
  }
}
