// Only the uses of the shared variable are rewritten: not members, labels, strings or inner names.
#include <stdio.h>

struct box { int value, count; };
static int count = 1000;

int main(void) {
  int value = 1, total = 0;
  struct box box = {20, 300}, *link = &box;
#pragma omp parallel num_threads(2)
#pragma omp single
  {
    total += value + box.value + link->count + count;
    {
      int value = 50000, count = value + 1;
      total += count;
    }
    for (int value = 0; value < 3; value++) total += value;
    struct box other = {.value = value + 1, .count = sizeof value};
    if (value) goto value;
    total = 0;
  value:
    printf("value total=%d other=%d,%d\n", total, other.value, other.count); /* value */
    value++;
  }
  printf("value=%d\n", value);
  return 0;
}
