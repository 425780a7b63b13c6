// Found by layers fuzz. atomic: type _Bool
#include <stdio.h>
int main(void) {
  _Bool x = 1;
#pragma omp atomic
  x += 2;
  printf("%d\n", *(char *)&x);
  return 0;
}
