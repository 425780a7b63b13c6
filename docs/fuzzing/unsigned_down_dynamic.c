// Found by layers fuzz. loop: counter unsigned, down, schedule dynamic
#include <stdio.h>
#include <stdlib.h>
int main(void) {
  unsigned long count = 0, sum = 0;
#pragma omp parallel for schedule(dynamic) reduction(+: count, sum)
  for (unsigned i = 14U; i > 10U; i -= 1) {
    if (++count > 100000) abort();
    sum += (i + 3UL);
  }
  printf("%lu %lu\n", count, sum);
  return 0;
}
