// A dependent loop may follow a rectangular one, or lie between two.
#include <stdio.h>

int main(void) {
  long count = 0, sum = 0;
#pragma omp parallel for collapse(3) reduction(+ : count, sum) num_threads(3)
  for (int i = 0; i < 3; i++)
    for (int j = 0; j < 4; j++)
      for (int k = 0; k <= j; k++) count++, sum += (i + 1) * (j + 2) * (k + 3);
  printf("%ld %ld\n", count, sum);
#pragma omp parallel for collapse(3) reduction(+ : count, sum) num_threads(3)
  for (int i = 0; i < 4; i++)
    for (int j = 0; j <= i; j++)
      for (int k = 6; k > 0; k -= 2) count++, sum += (i + 1) * (j + 2) * (k + 3);
  printf("%ld %ld\n", count, sum);
  return 0;
}
