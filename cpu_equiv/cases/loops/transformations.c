// Tiling visits a nest tile by tile, and unrolling keeps every iteration.
#include <stdio.h>

int main(void) {
  int sum = 0;
#pragma omp tile sizes(2, 3)
  for (int i = 0; i < 4; i++)
    for (int j = 0; j < 6; j++) printf("%d%d ", i, j);
#pragma omp unroll partial(3)
  for (int i = 1; i < 9; i++) sum = 2 * sum + i;
#pragma omp unroll full
  for (int i = 3; i > 0; i--) sum = 2 * sum + i;
#pragma omp parallel for reduction(+ : sum)
#pragma omp unroll partial(2)
  for (int i = 0; i < 7; i++) sum += 10000 * i;
  printf("sum=%d\n", sum);
  return 0;
}
