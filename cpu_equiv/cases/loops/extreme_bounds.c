// Bounds at the edges of their type don't overflow the trip count. The wide span asks for more
// than OpenMP does, which lets a compiler count in the counter's own type; GCC and Clang get it right.
#include <limits.h>
#include <stdio.h>

int main(void) {
  long count = 0, sum = 0;
  int top = INT_MAX, bottom = INT_MIN;
#pragma omp parallel for reduction(+ : count, sum) num_threads(3)
  for (int i = top - 10; i < top; i++) count++, sum += i;
  printf("top: %ld %ld\n", count, sum);
#pragma omp parallel for reduction(+ : count, sum) num_threads(3)
  for (int i = bottom + 10; i > bottom; i--) count++, sum += i;
  printf("bottom: %ld %ld\n", count, sum);
#pragma omp parallel for reduction(+ : count, sum) schedule(dynamic)
  for (int i = -2000000000; i < 2000000000; i += 100000000) count++, sum += i;
  printf("wide span: %ld %ld\n", count, sum);
#pragma omp parallel for reduction(+ : count, sum)
  for (unsigned i = 5; i < 4000000000u; i += 250000000) count++, sum += i;
  printf("unsigned: %ld %ld\n", count, sum);
#pragma omp parallel for reduction(+ : count, sum)
  for (unsigned i = 9; i > 0; i--) count++, sum += i;
  printf("down to zero: %ld %ld\n", count, sum);
  return 0;
}
