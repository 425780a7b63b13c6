// Each private copy is default-constructed, and destroyed at the end of the region.
#include "tracked.h"
#include <stdio.h>

int main() {
  Tracked item(7);
  int sum = 0;
#pragma omp parallel num_threads(3) private(item) reduction(+ : sum)
  sum += item.value;
  printf("sum=%d original=%d alive=%d\n", sum, item.value, alive);
}
