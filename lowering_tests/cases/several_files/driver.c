// main offloads nothing itself, but it alone can start the runtime before the timer.
// layers: sources = scale.c shift.c
// layers: kernels = 3
#include <stdio.h>
#include <time.h>

#include "vectors.h"

int main(void) {
  clock_t start = clock();
  real values[LENGTH] = {1, 2, 3};
  scale(values, LENGTH, 2);
  shift(values, LENGTH, 1);
  scale(values, LENGTH, 3);
  printf("%g\n", total(values, LENGTH));
  fprintf(stderr, "%ld ticks\n", (long)(clock() - start));
  return 0;
}
