// Found by layers fuzz. loop: depth 2, non-rectangular, nest type unsigned, strided, down.1
#include <stdio.h>
#include <stdlib.h>
int main(void) {
  unsigned long count = 0, sum = 0;
#pragma omp parallel for collapse(2) reduction(+: count, sum)
  for (unsigned i = 1; i < 7; i += 2)
    for (unsigned j = i + 4; j > 1; j -= 1) {
      if (++count > 100000) abort();
      sum += (i + 3UL) * (j + 5UL);
    }
  printf("%lu %lu\n", count, sum);
  return 0;
}
