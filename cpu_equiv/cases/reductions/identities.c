// The private copies hold the identity of their operator and type.
#include <stdio.h>

#define SHOW(type, format) \
  do { \
    type low = 1, high = 1; \
    _Pragma("omp parallel num_threads(1) reduction(min : low) reduction(max : high)") \
    printf(#type ": " format " " format "\n", low, high); \
  } while (0)

int main(void) {
  SHOW(signed char, "%d");
  SHOW(unsigned char, "%d");
  SHOW(short, "%d");
  SHOW(unsigned short, "%d");
  SHOW(int, "%d");
  SHOW(unsigned, "%u");
  SHOW(long, "%ld");
  SHOW(unsigned long long, "%llu");
  unsigned long mask = 5;
  unsigned char small = 5;
#pragma omp parallel num_threads(1) reduction(& : mask, small)
  printf("and: %lx %x\n", mask, small);
  return 0;
}
