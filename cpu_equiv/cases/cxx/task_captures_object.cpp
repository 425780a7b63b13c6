// A task copies an object when it is created, and destroys the copy when it ends.
#include "tracked.h"
#include <stdio.h>

int main() {
  int seen[4] = {};
#pragma omp parallel
#pragma omp single
  {
    Tracked item(10);
    for (int i = 0; i < 4; i++) {
#pragma omp task
      seen[i] = item.value + 100 * item.is_copy;
      item.value++;
    }
  }
  printf("%d %d %d %d alive=%d\n", seen[0], seen[1], seen[2], seen[3], alive);
}
