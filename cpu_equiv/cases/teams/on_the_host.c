// A league can also run on the host, outside any target region.
#include <stdio.h>

int main(void) {
  int hits[12] = {0}, sum = 1, wrong = 0;
#pragma omp teams distribute num_teams(2) reduction(+ : sum)
  for (int i = 0; i < 12; i++) hits[i] += 1, sum += i;
#pragma omp teams distribute parallel for num_teams(2) thread_limit(2) dist_schedule(static, 5)
  for (int i = 0; i < 12; i++) hits[i] += 10;
  for (int i = 0; i < 12; i++) wrong += hits[i] != 11;
  printf("sum=%d wrong=%d\n", sum, wrong);
  return 0;
}
