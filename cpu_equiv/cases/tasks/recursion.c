// Orphaned tasks copy their function's parameters, and taskwait joins the children.
#include <stdio.h>

static long fibonacci(int n) {
  long left = 0, right = 0;
  if (n < 2) return n;
#pragma omp task shared(left) final(n < 6)
  left = fibonacci(n - 1);
#pragma omp task shared(right) if (n > 4) mergeable
  right = fibonacci(n - 2);
#pragma omp taskwait
  return left + right;
}

int main(void) {
  long result = 0;
#pragma omp parallel
#pragma omp single
  result = fibonacci(12);
  printf("in a team: %ld, alone: %ld\n", result, fibonacci(7));
  return 0;
}
