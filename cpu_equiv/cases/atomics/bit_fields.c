// An atomic update of a bit-field wraps in its own width, and spares its neighbours.
#include <stdio.h>

struct flags { unsigned low : 3, middle : 6; int high : 5; };

int main(void) {
  struct flags flags = {5, 60, -3}, *link = &flags;
  unsigned old = 0;
#pragma omp parallel for
  for (int i = 0; i < 10; i++) {
#pragma omp atomic
    flags.middle += 3;
  }
#pragma omp atomic capture
  old = link->low++;
  printf("%u %u %d old=%u\n", flags.low, flags.middle, flags.high, old);
  return 0;
}
