// Clauses and loop forms that programs seldom use.
#include <omp.h>
#include <stdio.h>

static void show(const int *values, int count) {
  for (int i = 0; i < count; i++) printf("%d%c", values[i], i < count - 1 ? ' ' : '\n');
}

static void wide_and_unsigned_steps(unsigned down, unsigned char small) {
  int sums[6] = {0}, i, j;
#pragma omp parallel for reduction(+ : sums[0])
  for (unsigned u = 20; u > 4; u -= 3u) sums[0] += u;
#pragma omp parallel for reduction(+ : sums[1])
  for (unsigned u = 21; u >= 5; u -= down) sums[1] += u;
#pragma omp parallel for reduction(+ : sums[2])
  for (unsigned long u = 22; u > 6; u += -4) sums[2] += u;
#pragma omp parallel for reduction(+ : sums[3])
  for (long k = 30; k > 0; k -= small) sums[3] += k;
#pragma omp parallel for reduction(+ : sums[4])
  for (long k = 0; k < 3l << 31; k += 1l << 31) sums[4] += k >> 30;
#pragma omp parallel for collapse(2) lastprivate(i, j) reduction(+ : sums[5])
  for (i = 9; i != 6; i--)
    for (j = -2; j != 1; j++) sums[5] += i * j;
  show(sums, 6);
  printf("%d %d\n", i, j);
}

static void simd_loops(int n) {
  int a[8] = {0}, sum = 0, bits = 0, pair[2] = {0}, own, last = -1, low = 99, position = 2;
#pragma omp simd private(own) reduction(+ : sum) reduction(min : low) safelen(2) simdlen(2)
  for (int i = 0; i < n; i++) own = 9 - i, sum += own, low = own < low ? own : low;
#pragma omp simd safelen(2)
  for (int i = 2; i < n; i++) a[i] = a[i - 2] + i;
#pragma omp simd if(n < 0) reduction(| : bits) reduction(+ : pair)
  for (int i = 0; i < n; i++) bits |= a[i], pair[i % 2] += i;
#pragma omp simd lastprivate(conditional : last)
  for (int i = 0; i < n; i++)
    if (i % 3 == 2) last = i;
#pragma omp simd linear(position : 3)
  for (int i = 0; i < n; i++) {
#pragma omp ordered simd
    sum = sum % 100 * 2 + position;
    position += 3;
  }
  show(a, 8);
  show((int[]){sum, low, bits, pair[0], pair[1], last, position}, 7);
}

static void conditional_results(void) {
  int limit = 8, chunk = 2, visits[8] = {0};
#pragma omp parallel
  {
#pragma omp for lastprivate(conditional : limit) schedule(monotonic : dynamic, chunk)
    for (int i = 0; i < 8; i++)
      if (i == 2 || i == 5) limit = i, limit++, ++limit, limit -= 1;
#pragma omp for order(concurrent) schedule(static, 3) nowait
    for (int i = 0; i < 8; i++) visits[i] = i;
  }
  printf("%d ", limit);
  show(visits, 8);
}

static void wavefront(void) {
  int grid[6][8] = {{0}};
#pragma omp parallel for ordered(2) schedule(static, 1)
  for (int i = 1; i < 6; i++)
    for (int j = 2; j < 6; j++) {
#pragma omp ordered depend(sink : i - 1, j) depend(sink : i, j - 2) depend(sink : i - 2, j - 1)
      grid[i][j] = grid[i - 1][j] + grid[i][j - 2] + (i > 1 ? grid[i - 2][j - 1] : 1) + j;
#pragma omp ordered depend(source)
    }
  show(grid[5], 6);
}

static void several_sections(int *pointer) {
  int grid[3][4] = {{0}};
#pragma omp parallel for reduction(+ : grid[1][1:]) reduction(max : pointer[2:2])
  for (int i = 0; i < 12; i++) {
    grid[1][1 + i % 3] += i;
    if (pointer[2 + i % 2] < i) pointer[2 + i % 2] = i;
  }
  show(grid[1], 4);
  show(pointer, 5);
}

int main(void) {
  wide_and_unsigned_steps(2, 7);
  simd_loops(8);
  conditional_results();
  wavefront();
  several_sections((int[]){1, 2, 3, 40, 5});
  return 0;
}
