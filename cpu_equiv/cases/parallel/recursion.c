// A region in a recursive function calls that function, and one declared after it.
#include <stdio.h>

static int leaf(int depth);

static int descend(int depth) {
  int sum = 0;
  if (depth == 0) return leaf(depth);
#pragma omp parallel for num_threads(2) reduction(+ : sum)
  for (int branch = 0; branch < 2; branch++) sum += descend(depth - 1) + branch * depth;
  return sum;
}

static int leaf(int depth) { return depth + 1; }

int main(void) {
  printf("sum=%d\n", descend(3));
  return 0;
}
