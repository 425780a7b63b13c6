// Threads that finish together must not lose each other's partial results.
#include <stdio.h>

enum { BINS = 20000 };
static int bins[BINS];

int main(void) {
  long total = 0;
#pragma omp parallel num_threads(4)
  for (int round = 0; round < 10; round++) {
#pragma omp for reduction(+ : bins) schedule(static, 1)
    for (int part = 0; part < 4; part++)
      for (int b = 0; b < BINS; b++) bins[b] += part + 1;
  }
  for (int b = 0; b < BINS; b++) total += bins[b];
  printf("total=%ld\n", total);
  return 0;
}
