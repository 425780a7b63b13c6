// Found by layers fuzz. atomic: compare, capture after
#include <stdio.h>
int main(void) {
  int x = 4;
  int v = 0;
#pragma omp atomic compare capture
  { if (x < 9) { x = 9; } v = x; }
  printf("%d %d\n", x, v);
  return 0;
}
