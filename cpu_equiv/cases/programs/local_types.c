// Types, constants and functions declared inside a function are usable in its regions.
#include <stdio.h>

int main(void) {
  typedef unsigned char byte;
  enum { LENGTH = 4, BONUS = 10 };
  struct tally { byte hits[LENGTH]; long total; } tally = {{1, 2, 3, 4}, 0};
  int triple(int);
#pragma omp parallel for
  for (byte i = 0; i < LENGTH; i++) {
    struct tally scratch = {.total = triple(i)};
    tally.hits[i] += scratch.total + BONUS;
  }
  printf("%d %d\n", tally.hits[0], tally.hits[3]);
  return 0;
}

int triple(int value) { return 3 * value; }
