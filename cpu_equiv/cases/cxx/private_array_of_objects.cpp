// Every element of a private array is constructed and destroyed.
#include "tracked.h"
#include <stdio.h>

int main() {
  Tracked items[2][2];
  items[1][1].value = 9;
  int fresh = 0, copied = 0;
#pragma omp parallel num_threads(2) private(items) reduction(+ : fresh)
  fresh += items[0][0].value + items[1][1].value;
#pragma omp parallel num_threads(2) firstprivate(items) reduction(+ : copied)
  copied += items[1][1].value + items[0][1].is_copy;
  printf("fresh=%d copied=%d alive=%d\n", fresh, copied, alive);
}
