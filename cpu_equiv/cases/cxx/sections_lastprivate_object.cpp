// The lexically last section gives a lastprivate object its value.
#include "tracked.h"
#include <stdio.h>

int main() {
  Tracked item(0);
#pragma omp parallel sections lastprivate(item)
  {
    item.value = 11;
#pragma omp section
    item.value = 22;
#pragma omp section
    item.value = 33;
  }
  printf("value=%d alive=%d\n", item.value, alive);
}
