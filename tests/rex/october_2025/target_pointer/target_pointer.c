#include <stdio.h>

int main(void) {
  int a[8] = {0};
  int *p = a;
#pragma omp target data map(tofrom: p[0:8])
  {
#pragma omp target
    p[1] = 5;
  }
  printf("%d\n", a[1]);
  return 0;
}
