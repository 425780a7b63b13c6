// Each region has an outlined function of its own, also when its `if` clause is false.
void nest(int *a, int n, int wide) {
#pragma omp parallel num_threads(2) if (wide)
  {
#pragma omp parallel for
    for (int i = 0; i < n; i++) {
#pragma omp atomic
      a[i] += 1;
    }
  }
#pragma omp parallel for schedule(guided)
  for (int i = 0; i < n; i++) a[i] *= 2;
}
