// A firstprivate copy is made by the copy constructor, which here marks it.
#include "tracked.h"
#include <stdio.h>

int main() {
  Tracked item(7);
  int sum = 0, marked = 0;
#pragma omp parallel num_threads(3) firstprivate(item) reduction(+ : sum, marked)
  {
    sum += item.value++;
    marked += item.is_copy;
  }
  printf("sum=%d marked=%d original=%d alive=%d\n", sum, marked, item.value, alive);
}
