// Found by layers fuzz. loop: counter unsigned, extent none, range zero
#include <stdio.h>
#include <stdlib.h>
int main(void) {
  unsigned long count = 0, sum = 0;
#pragma omp parallel for reduction(+: count, sum)
  for (unsigned i = 0U; i < 0U; i += 1) {
    if (++count > 100000) abort();
    sum += (i + 3UL);
  }
  printf("%lu %lu\n", count, sum);
  return 0;
}
