// Worksharing outside any parallel region of its function keeps its barriers, in a loop too.
void sweep(float *a, int n, int rounds) {
  for (int round = 0; round < rounds; round++) {
#pragma omp for schedule(static, 2)
    for (int i = 0; i < n; i++) a[i] += round;
#pragma omp single
    a[0] = 0;
  }
}
