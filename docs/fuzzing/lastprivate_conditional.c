// Found by layers fuzz. loop: clause lastprivate conditional
#include <stdio.h>
#include <stdlib.h>
int main(void) {
  unsigned long count = 0, sum = 0, found = 0;
#pragma omp parallel for lastprivate(conditional: found) reduction(+: count, sum)
  for (int i = 10; i < 14; i += 1) {
    if (++count > 100000) abort();
    sum += (i + 3UL);
    if (i == 11) found = (i + 3UL);
  }
  printf("%lu %lu %lu\n", count, sum, found);
  return 0;
}
