// Found by layers fuzz. loop: depth 2, non-rectangular, down.1, variable slope.1
#include <stdio.h>
#include <stdlib.h>
int main(void) {
  unsigned long count = 0, sum = 0;
  int j_from = 1;
#pragma omp parallel for collapse(2) reduction(+: count, sum)
  for (int i = 1; i < 4; i += 1)
    for (int j = j_from * i + 4; j > 1; j -= 1) {
      if (++count > 100000) abort();
      sum += (i + 3UL) * (j + 5UL);
    }
  printf("%lu %lu\n", count, sum);
  return 0;
}
