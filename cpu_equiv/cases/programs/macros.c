// Macros may hide variables, bounds and whole loops, and inactive code stays inactive.
#include <stdio.h>

#define SIZE 4 + 2
#define CELL(i) cells[(i) * stride]
#define EACH(i) for (int i = 0; i < SIZE; i++)
#define SCALE 2

int main(void) {
  int cells[12] = {0}, stride = 2, sum = 0;
#pragma omp parallel for
  for (int i = 0; i < SIZE; i++) CELL(i) = SCALE * i;
#undef SCALE
#define SCALE 100
#pragma omp parallel for reduction(+ : sum)
  EACH(k) {
#ifdef NEVER_DEFINED
#pragma omp barrier
    sum = -1;
#else
    sum += CELL(k) + SCALE;
#endif
  }
#if 0
#pragma omp parallel num_threads(3)
#endif
  sum++;
  // #pragma omp parallel num_threads(3)
  sum++;
#ifdef _OPENMP
  printf("sum=%d \"#pragma omp parallel\"\n", sum);
#endif
  return 0;
}
