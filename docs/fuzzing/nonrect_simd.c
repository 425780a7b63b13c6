// Found by layers fuzz. loop: construct parallel for simd, depth 3, non-rectangular
#include <stdio.h>
int main(void) {
  unsigned long count = 0, sum = 0;
#pragma omp parallel for simd collapse(3) reduction(+: count, sum)
  for (int i = 1; i < 4; i += 1)
    for (int j = 1; j < i + 4; j += 1)
      for (int k = 1; k < j + 4; k += 1) {
        count++;
        sum += (i + 3UL) * (j + 5UL) * (k + 7UL);
      }
  printf("%lu %lu\n", count, sum);
  return 0;
}
