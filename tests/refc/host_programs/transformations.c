// `tile` and `unroll`, alone, stacked and under other directives.
#include <stdio.h>
int main(void) {
  int i, j, sum = 0, last = 0;
#pragma omp tile sizes(2, 2)
  for (i = 0; i < 3; i++)
    for (j = 3; j > 0; j--) printf("%d%d ", i, j);
  printf("| %d %d\n", i, j);
#pragma omp tile sizes(2)
#pragma omp tile sizes(3)
  for (int k = 0; k < 8; k++) printf("%d ", k);
#pragma omp unroll full
  for (int k = 0; k < 3; k++) printf("u%d ", k);
#pragma omp parallel for reduction(+ : sum) lastprivate(last) collapse(3)
#pragma omp tile sizes(4, 3)
  for (int x = 0; x < 10; x++)
    for (int y = 0; y < 7; y++) sum += last = x * 7 + y;
#pragma omp parallel for reduction(+ : sum)
#pragma omp unroll partial(4)
  for (int x = 0; x < 10; x++) sum += 1000;
  printf("| %d %d\n", sum, last);
  return 0;
}
