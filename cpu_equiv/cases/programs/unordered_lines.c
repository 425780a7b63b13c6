// Threads may print in any order.
// layers: compare = sorted
#include <stdio.h>

int main(void) {
#pragma omp parallel for schedule(dynamic)
  for (int i = 0; i < 6; i++) printf("%d squared is %d\n", i, i * i);
  return 0;
}
