// `loop` divides its iterations among a team, or gives them all to one thread.
#include <stdio.h>

int main(void) {
  int hits[12] = {0}, sum = 1, i, each = 0;
#pragma omp parallel loop reduction(+ : sum) lastprivate(i) num_threads(3)
  for (i = 0; i < 12; i++) hits[i]++, sum += i;
  printf("sum=%d i=%d\n", sum, i);
#pragma omp parallel num_threads(3)
  {
#pragma omp loop bind(parallel) collapse(2)
    for (int r = 0; r < 3; r++)
      for (int c = 0; c < 4; c++) hits[4 * r + c] += 10;
  }
#pragma omp parallel num_threads(3) reduction(+ : each)
  {
#pragma omp loop bind(thread)
    for (int k = 0; k < 4; k++) each += k == 2;
  }
  printf("hits=%d %d each=%d\n", hits[0], hits[11], each);
  return 0;
}
