// Found by layers fuzz. sharing: construct parallel master taskloop
#include <stdio.h>
int main(void) {
  int x = 7;
  int seen[3] = {0};
#pragma omp parallel master taskloop num_threads(3) firstprivate(x)
  for (int i = 0; i < 3; i++)
    x += i, seen[i] = x, x -= i;
  printf("%d %d %d %d\n", x, seen[0], seen[1], seen[2]);
  return 0;
}
