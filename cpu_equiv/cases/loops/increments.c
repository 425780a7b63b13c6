// Every spelling of the increment, with steps that are expressions or negative.
#include <stdio.h>

static long seen;

static void report(const char *form) {
  printf("%-12s %lx\n", form, seen);
  seen = 0;
}

int main(void) {
  int i, two = 2, back = -3;
#pragma omp parallel for reduction(+ : seen)
  for (i = 1; i < 6; ++i) seen += 1L << 2 * i;
  report("++i");
#pragma omp parallel for reduction(+ : seen)
  for (i = 6; i > 1; i--) seen += 1L << 2 * i;
  report("i--");
#pragma omp parallel for reduction(+ : seen)
  for (i = 1; i < 20; i = i + two * 2) seen += 1L << 2 * i;
  report("i = i + s");
#pragma omp parallel for reduction(+ : seen)
  for (i = 1; i < 20; i = (two + 3) + i) seen += 1L << 2 * i;
  report("i = s + i");
#pragma omp parallel for reduction(+ : seen)
  for (i = 20; i > 0; i = i - (two + 1)) seen += 1L << 2 * i;
  report("i = i - s");
#pragma omp parallel for reduction(+ : seen)
  for (i = 19; i >= two - 1; i += back) seen += 1L << 2 * i;
  report("i += -s");
#pragma omp parallel for reduction(+ : seen)
  for (i = two | 1; i < (two << 3); i -= back + 1) seen += 1L << 2 * i;
  report("i -= -s");
  return 0;
}
