// Found by layers fuzz. loop: construct target teams distribute parallel for, clause lastprivate
#include <stdio.h>
int main(void) {
  unsigned long count = 0, sum = 0, last = 0;
#pragma omp target teams distribute parallel for num_teams(2) lastprivate(last) reduction(+: count, sum) map(tofrom: count, sum)
  for (int i = 10; i < 14; i += 1) {
    count++;
    sum += (i + 3UL);
    last = (i + 3UL);
  }
  printf("%lu %lu %lu\n", count, sum, last);
  return 0;
}
