#include <stdio.h>

int main(void) {
  int a[8] = {0};
  int *p = a;
#pragma omp target data map(tofrom: p[0:1])
  {
#pragma omp target
    p[0] = 5;
  }
  printf("%d\n", a[0]);
  return 0;
}
