#include <stdio.h>

int main(void) {
  int *p = 0;
  int found = 1;
#pragma omp target map(tofrom: found)
  found = p != 0;
  printf("%d\n", found);
  return 0;
}
