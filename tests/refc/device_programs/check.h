/* Each program prints the checks that fail, and then how many it made. */
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

static int checks, failures;

#define CHECK(found, wanted) check(__LINE__, (double)(found), (double)(wanted))

static void check(int line, double found, double wanted) {
  checks++;
  if (found != wanted) failures++, printf("line %d: %g, and not %g\n", line, found, wanted);
}

static int report(void) {
  printf("%d of %d checks hold\n", checks - failures, checks);
  return failures != 0;
}

static inline long sum_of(const int *values, int count) {
  long sum = 0;
  while (count--) sum += values[count];
  return sum;
}
