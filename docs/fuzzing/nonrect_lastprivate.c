// Found by layers fuzz. loop: depth 2, non-rectangular, slope.1 crossing, clause lastprivate
#include <stdio.h>
#include <stdlib.h>
int main(void) {
  unsigned long count = 0, sum = 0, last = 0;
#pragma omp parallel for collapse(2) lastprivate(last) reduction(+: count, sum)
  for (int i = 1; i < 4; i += 1)
    for (int j = 2 * i + 1; j < -1 * i + 13; j += 1) {
      if (++count > 100000) abort();
      sum += (i + 3UL) * (j + 5UL);
      last = (i + 3UL) * (j + 5UL);
    }
  printf("%lu %lu %lu\n", count, sum, last);
  return 0;
}
