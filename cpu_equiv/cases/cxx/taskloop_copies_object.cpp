// Each task of a taskloop gets a copy of its own.
#include "tracked.h"
#include <stdio.h>

int main() {
  Tracked item(5);
  int seen[6] = {};
#pragma omp parallel
#pragma omp single
#pragma omp taskloop grainsize(1) firstprivate(item)
  for (int i = 0; i < 6; i++) seen[i] = (item.value += i);
  printf("%d %d %d original=%d alive=%d\n", seen[0], seen[3], seen[5], item.value, alive);
}
