// A barrier follows each worksharing construct that lacks nowait, and no other.
void stages(double *a, double *b, int n) {
#pragma omp parallel
  {
#pragma omp for
    for (int i = 0; i < n; i++) a[i] = i;
#pragma omp for nowait
    for (int i = 0; i < n; i++) b[i] = a[n - 1 - i];
#pragma omp for schedule(dynamic, 4)
    for (int i = 0; i < n; i++) a[i] += 1;
#pragma omp single nowait
    b[0] = 0;
#pragma omp barrier
#pragma omp single
    b[1] = a[1];
  }
}
