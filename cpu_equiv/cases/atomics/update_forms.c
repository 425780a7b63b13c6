// Each form of update applies its own operator, with the operands in the written order.
#include <stdio.h>

#define SHOW(x) printf("%d ", x)

int main(void) {
  int x = 10, two = 2;
#pragma omp atomic
  x++;
#pragma omp atomic
  ++x;
#pragma omp atomic update
  x *= two + 1;
  SHOW(x);
#pragma omp atomic
  x--;
#pragma omp atomic
  --x;
#pragma omp atomic
  x -= two - 5;
  SHOW(x);
#pragma omp atomic
  x /= two;
  SHOW(x);
#pragma omp atomic
  x <<= two;
#pragma omp atomic
  x |= 9;
  SHOW(x);
#pragma omp atomic
  x ^= 0x1c;
#pragma omp atomic
  x &= ~4;
  SHOW(x);
#pragma omp atomic
  x >>= 1;
#pragma omp atomic
  x = x - two * 3;
  SHOW(x);
#pragma omp atomic
  x = 100 - x;
  SHOW(x);
#pragma omp atomic
  x = 500 / x;
  SHOW(x);
#pragma omp atomic
  x = two << x;
#pragma omp atomic seq_cst
  x = (two + 1) + x;
  printf("%d\n", x);
  return 0;
}
