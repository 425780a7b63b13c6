// Directives that differ in one operand must each keep their own, in order.
void stage(int *a, int *b, int n) {
#pragma omp target data map(to : a[0 : n]) map(from : b[0 : n])
  {
#pragma omp target map(to : a[0 : n]) map(from : b[0 : n])
    b[0] = a[0];
#pragma omp target update from(b[0 : 1])
#pragma omp target update to(a[1 : 1])
#pragma omp target update to(a[2 : 1])
  }
}
