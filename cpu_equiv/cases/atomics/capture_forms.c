// A capture takes the old or the new value, as its form says.
#include <stdio.h>

#define SHOW() printf("%d/%d ", v, x)

int main(void) {
  int x = 5, v = 0;
#pragma omp atomic capture
  v = x++;
  SHOW();
#pragma omp atomic capture
  v = ++x;
  SHOW();
#pragma omp atomic capture
  v = x--;
  SHOW();
#pragma omp atomic capture
  v = --x;
  SHOW();
#pragma omp atomic capture
  v = x *= 3;
  SHOW();
#pragma omp atomic capture
  v = x = 40 - x;
  SHOW();
#pragma omp atomic capture
  { v = x; x += 7; }
  SHOW();
#pragma omp atomic capture
  { x -= 2; v = x; }
  SHOW();
#pragma omp atomic capture
  { v = x; x = x / 4; }
  SHOW();
#pragma omp atomic capture
  { x = 1 - x; v = x; }
  SHOW();
#pragma omp atomic capture
  { v = x; x++; }
  SHOW();
#pragma omp atomic capture
  { --x; v = x; }
  SHOW();
#pragma omp atomic capture
  { v = x; x = 99; }
  printf("%d/%d\n", v, x);
  return 0;
}
