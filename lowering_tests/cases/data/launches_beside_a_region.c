// Only the middle launch is inside, and the host reads the result only after the end.
#include <stdio.h>

void around(int *a, int n) {
#pragma omp target map(from : a[0 : n])
  a[0] = 1;
#pragma omp target data map(tofrom : a[0 : n])
#pragma omp target
  a[0] += 2;
  printf("%d\n", a[0]);
#pragma omp target map(tofrom : a[0 : n])
  a[0] += 3;
}
