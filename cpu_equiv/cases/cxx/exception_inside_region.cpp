// An exception that is caught in the region that threw it destroys that thread's locals.
#include "tracked.h"
#include <stdio.h>

static int check(int value) {
  Tracked local(value);
  if (value % 3 == 0) throw value;
  return local.value;
}

int main() {
  int sum = 0, caught = 0;
#pragma omp parallel for reduction(+ : sum, caught)
  for (int i = 0; i < 12; i++) {
    try {
      sum += check(i);
    } catch (int value) {
      caught += value;
    }
  }
  printf("sum=%d caught=%d alive=%d\n", sum, caught, alive);
}
