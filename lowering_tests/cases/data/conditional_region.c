// The begin and the end run under one condition, evaluated once.
void maybe(double *a, int n) {
#pragma omp target data map(tofrom : a[0 : n]) if (n > 100)
  {
#pragma omp target teams distribute parallel for map(tofrom : a[0 : n]) if (target : n > 100)
    for (int i = 0; i < n; i++) a[i] *= 2;
    n = 0;
  }
}
