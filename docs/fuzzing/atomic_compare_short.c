// Found by layers fuzz. atomic: type short, compare, conditional expression
#include <stdio.h>
int main(void) {
  short x = 4;
#pragma omp atomic compare
  x = x < 9 ? 9 : x;
  printf("%d\n", x);
  return 0;
}
