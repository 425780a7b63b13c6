// A compare-and-swap reports the old value, or whether it succeeded.
#include <stdio.h>

int main(void) {
  int x = 1, v = -1, r = -1;
  for (int expected = 0; expected < 2; expected++) {
    x = 1, v = -1;
#pragma omp atomic compare capture
    { v = x; if (x == expected) { x = 7; } }
    printf("old: x=%d v=%d\n", x, v);
    x = 1, v = -1;
#pragma omp atomic compare capture
    if (x == expected) { x = 8; } else { v = x; }
    printf("on failure: x=%d v=%d\n", x, v);
    x = 1;
#pragma omp atomic compare capture
    { r = x == expected; if (r) { x = 9; } }
    printf("result: x=%d r=%d\n", x, r != 0);
    x = 1, v = -1;
#pragma omp atomic compare capture
    { r = x == expected; if (r) { x = 10; } else { v = x; } }
    printf("both: x=%d r=%d v=%d\n", x, r != 0, v);
  }
#pragma omp atomic compare capture
  { v = x; if (x < 50) { x = 50; } }
  printf("maximum: x=%d v=%d\n", x, v);
  return 0;
}
