// Each relational operator, with the counter on either side, stops at the right iteration.
#include <stdio.h>

static long seen;

static void report(const char *form) {
  printf("%-8s %lx\n", form, seen);
  seen = 0;
}

int main(void) {
  int low = 2, high = 14;
#pragma omp parallel for reduction(+ : seen)
  for (int i = low; i < high; i += 3) seen += 1L << 2 * i;
  report("i < b");
#pragma omp parallel for reduction(+ : seen)
  for (int i = low; i <= high; i += 3) seen += 1L << 2 * i;
  report("i <= b");
#pragma omp parallel for reduction(+ : seen)
  for (int i = high; i > low; i -= 3) seen += 1L << 2 * i;
  report("i > b");
#pragma omp parallel for reduction(+ : seen)
  for (int i = high; i >= low; i -= 3) seen += 1L << 2 * i;
  report("i >= b");
#pragma omp parallel for reduction(+ : seen)
  for (int i = low; high > i; i += 4) seen += 1L << 2 * i;
  report("b > i");
#pragma omp parallel for reduction(+ : seen)
  for (int i = low; high >= i; i += 4) seen += 1L << 2 * i;
  report("b >= i");
#pragma omp parallel for reduction(+ : seen)
  for (int i = high; low < i; i -= 4) seen += 1L << 2 * i;
  report("b < i");
#pragma omp parallel for reduction(+ : seen)
  for (int i = high; low <= i; i -= 4) seen += 1L << 2 * i;
  report("b <= i");
#pragma omp parallel for reduction(+ : seen)
  for (int i = low; i != high; i++) seen += 1L << 2 * i;
  report("up !=");
#pragma omp parallel for reduction(+ : seen)
  for (int i = high; low != i; --i) seen += 1L << 2 * i;
  report("down !=");
  return 0;
}
