// Each canonical form must visit what the same loop visits without its directive.
#include <limits.h>
#include <stdio.h>
#include <string.h>
#define OMP(...) _Pragma(#__VA_ARGS__)
#define CHECK(clauses, loops, value)                                          \
  do {                                                                        \
    unsigned long long want = 0, got = 0;                                     \
    loops want += ((unsigned long long)(value) + 1) * 2654435761u % 1000003;  \
    OMP(omp parallel clauses reduction(+ : got))                              \
    loops got += ((unsigned long long)(value) + 1) * 2654435761u % 1000003;   \
    printf("%d%c", want == got, ++checks % 10 ? ' ' : '\n');                  \
  } while (0)
int main(void) {
  int checks = 0, n = 13, back = -3, a[20];
  unsigned u = 17, down = -2u;
  CHECK(for, for (int i = INT_MIN; i < INT_MAX - (1 << 28); i += 1 << 28), i);
  CHECK(for schedule(static, 3), for (long i = LONG_MAX; i >= LONG_MAX - 20; --i), i);
  CHECK(for schedule(dynamic), for (unsigned long i = ULONG_MAX - 9; i != ULONG_MAX; i++), i);
  CHECK(for schedule(guided, 2), for (signed char i = 100; -100 <= i; i = i - 7), i);
  CHECK(for schedule(auto), for (int i = n; i > 0; i += back), i);
  CHECK(for schedule(runtime), for (int i = 0; i <= n; i -= back), i);
  CHECK(for, for (unsigned i = u; i > 2; i += down), i);
  CHECK(for, for (int i = n; i < 0; i++), i);
  CHECK(for simd, for (int *p = a + 19; p > a; p -= 2), p - a);
  CHECK(for schedule(static, 1000), for (short i = 0; i < n; i = 2 + i), i);
  CHECK(for, for (__int128 i = (__int128)1 << 70; i > 0; i -= (__int128)1 << 67), i >> 60);
  CHECK(for collapse(2), for (int i = 0; i < n; i++) for (unsigned j = u; j > 0; j--), i * 31 + j);
  CHECK(for collapse(2), for (int i = 0; i < n; i++) for (int j = n; j < 3; j++), i);
  CHECK(for collapse(2), for (int i = -3; i < n; i++) for (int j = 0; j < i; j += 2), i * 31 + j);
  CHECK(for collapse(3), for (int i = 0; i < 6; i++) for (int j = i; j < 4; j++) for (int k = 2 * i; k >= 0; k--), i * 99 + j * 11 + k);
  CHECK(loop, for (int i = n; i != 0; i--), i);
  CHECK(masked taskloop grainsize(3), for (int i = n; i > -9; i -= 2), i);
  CHECK(master taskloop simd num_tasks(50) collapse(2), for (int i = 0; i < 3; i++) for (int j = 0; j < n; j++), i * 31 + j);
  CHECK(for schedule(nonmonotonic : dynamic, 2), for (size_t i = 0; i < strlen("seven  "); i++), i);
  CHECK(for schedule(static, 1), for (int i = 5; i < 6; i++), i);

  int i, j, step = 2, *walker = a, between = 0;
#pragma omp parallel for collapse(2) lastprivate(i, j) reduction(+ : between)
  for (i = 0; i < 5; i += 2) {
    int base = i * 100;
    for (j = i; j < 7; j++) {
      if (j == 5) continue;
      between += base + j;
    }
  }
  printf("%d %d %d\n", i, j, between);
#pragma omp parallel for linear(n : step) linear(walker) schedule(dynamic)
  for (i = 0; i < 9; i++) {
    *walker++ = n;
    n += step;
  }
  printf("%d %d %d\n", n, (int)(walker - a), a[8]);
#pragma omp simd
  for (i = 1; i < 9; i += 3) a[i] = i;
  printf("%d\n", i);
  return 0;
}
