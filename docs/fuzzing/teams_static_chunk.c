// Found by layers fuzz. loop: construct teams distribute parallel for, depth 3, schedule static, chunked
#include <stdio.h>
#include <stdlib.h>
int main(void) {
  unsigned long count = 0, sum = 0;
#pragma omp teams distribute parallel for num_teams(2) collapse(3) schedule(static, 1) reduction(+: count, sum)
  for (int i = 10; i < 12; i += 1)
    for (int j = 10; j < 12; j += 1)
      for (int k = 10; k < 12; k += 1) {
        if (++count > 100000) abort();
        sum += (i + 3UL) * (j + 5UL) * (k + 7UL);
      }
  printf("%lu %lu\n", count, sum);
  return 0;
}
