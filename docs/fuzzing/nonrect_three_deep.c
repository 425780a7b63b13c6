// Found by layers fuzz. loop: depth 3, non-rectangular, slope.1 both
#include <stdio.h>
#include <stdlib.h>
int main(void) {
  unsigned long count = 0, sum = 0;
#pragma omp parallel for collapse(3) reduction(+: count, sum)
  for (int i = 1; i < 4; i += 1)
    for (int j = i + 1; j < i + 4; j += 1)
      for (int k = 1; k < j + 4; k += 1) {
        if (++count > 100000) abort();
        sum += (i + 3UL) * (j + 5UL) * (k + 7UL);
      }
  printf("%lu %lu\n", count, sum);
  return 0;
}
