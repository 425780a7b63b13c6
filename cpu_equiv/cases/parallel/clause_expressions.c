// A clause's expression is a whole C expression, and an `if` takes any scalar.
#include <omp.h>
#include <stdio.h>

static int twice(int value) { return 2 * value; }

int main(void) {
  int sizes[2] = {2, 3}, size = 0, *pointer = &size;
  double half = 0.5;
  long wide = 1L << 32;
#pragma omp parallel num_threads(sizes[0] > 1 ? twice(sizes[0]) : 1) if (parallel : half)
#pragma omp master
  size = omp_get_num_threads();
  printf("double: %d\n", size);
#pragma omp parallel num_threads(sizeof(short) | 1) if (wide) proc_bind(close)
#pragma omp master
  size = omp_get_num_threads();
  printf("long: %d\n", size);
#pragma omp parallel num_threads((sizes[0], sizes[1]) - 1) if (pointer)
#pragma omp master
  size = omp_get_num_threads();
  printf("pointer: %d\n", size);
#pragma omp parallel for num_threads(3) if (parallel : sizes[0] == 1 || sizes[1] == 1)
  for (int i = 0; i < 1; i++) size = omp_get_num_threads();
  printf("false: %d\n", size);
  return 0;
}
