// Macro calls over several lines, conditionals and `#line` keep their meaning in moved code.
#include <stdio.h>

#define ADD(to, value) ((to) += (value))
#define BOTH(first, second) do { first; second; } while (0)
#define TOTAL total
#define WEIGHT 1

int main(void) {
  int total = 0, other = 0, line = 0;
#pragma omp parallel num_threads(3)
#pragma omp single
  {
    ADD
      (TOTAL,
       WEIGHT /* a comment
       over lines */ + 1);
#if 0
    ADD(total, (
#elif WEIGHT
    BOTH(ADD(total, 10), ADD(other, TOTAL));
#else
    total = -1;
#endif
#undef WEIGHT
#define WEIGHT 100
    total += WEIGHT; ADD(other, WEIGHT); TOTAL += other;
  }
#undef WEIGHT
#define WEIGHT 5000
#ifdef TOTAL
#pragma omp parallel num_threads(2)
#pragma omp single
  {
    other += WEIGHT;
#else
  {
#endif
    other += total;
  }
#line 700
#pragma omp parallel num_threads(2)
#pragma omp single
  ADD(line, __LINE__);
  printf("%d %d %d %d\n", total, other, line, __LINE__);
  return 0;
}
