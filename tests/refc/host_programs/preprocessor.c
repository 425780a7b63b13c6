// Regions whose text can't simply move: conditionals around their braces, and changing macros.
#include <stdio.h>
#define AT(i) table[i]
#define EACH(i, n) _Pragma("omp parallel for") for (int i = 0; i < (n); i++)
#define DEFINE_SUM(name, type) \
  static type name(type *a, int n) { type s = 0; _Pragma("omp parallel for reduction(+:s)") for (int i = 0; i < n; i++) s += a[i]; return s; }
DEFINE_SUM(sum_int, int) DEFINE_SUM(sum_long, long)
#define TWICE(statement) do { statement; statement; } while (0)
int main(void) {
  int table[8], count = 0, line = 0;
  long wide[2] = {3, 4};
  EACH(k, 8) AT(k) = k;  // after a macro's loop
#ifdef _OPENMP
#pragma omp parallel num_threads(2)
  {
#endif
#pragma omp atomic
    count++;
#ifdef _OPENMP
  }
#endif
#define STEP 1
#pragma omp parallel num_threads(2)
#pragma omp master
  {
    count += STEP;
#undef STEP
#define STEP 10
    count += STEP;
#ifdef NEVER
    this is not C
#endif
    line = __LINE__;
  }
  count += STEP;
#undef STEP
#pragma omp parallel for collapse(2) /* on the directive */
#if 0
  for (int i = 0; i < 1; i++)
#else
  for (int i = 0; i < 2; i++)  // in the header
#endif
    for (int j = 0; j < 4; j++) AT(4 * i + j) += 1;
  TWICE(_Pragma("omp parallel num_threads(2)") _Pragma("omp critical") count += 100);
  if (count)
#pragma omp parallel num_threads(1)
    count++;
  else
    count = -1;
  switch (count) {
  default:;
#pragma omp barrier
  }
  printf("%d %ld %d %d\n", sum_int(table, 8), sum_long(wide, 2), count, line);
  return 0;
}
