void work(int *a, int n) {
#pragma omp parallel
  {
#pragma omp for
    for (int i = 0; i < n; i++) a[i] = i;
    a[n] = 0;
#pragma omp for schedule(dynamic) nowait
    for (int i = 0; i < n; i++) a[i] += 1;
#pragma omp single
    a[0] = 7;
#pragma omp critical
    a[1]++;
#pragma omp barrier
  }
#pragma omp parallel
  a[2] = 1;
}
