// Less common forms of reductions, copies and loops on the host.
#include <stdio.h>

#define ID(x) x
#define NOTHING
#define TOTAL total
#define ADD(target, amount) target += amount
#define OPEN (
#define ELEMENT(i) values[i]

static void show(const int *values, int count) {
  for (int i = 0; i < count; i++) printf("%d%c", values[i], i < count - 1 ? ' ' : '\n');
}

int main(void) {
  int values[8] = {0}, grid[2][3] = {{0}}, total = 0, scratch = 5, latest = -1, counted = 0, n = 3;

  // Variables keep their meaning among macros that look like the text beside them.
#pragma omp parallel num_threads(2) firstprivate(n)
#pragma omp single
  {
    ID(total) += ID(n) + ID(n + n) + n NOTHING + ID(1);
    NOTHING TOTAL = OPEN TOTAL + n) * ID(2) + ID(ID(n) * 2);
    ADD(ELEMENT(n), TOTAL); ADD(values[ID(0)], n); ELEMENT(1) = ELEMENT(0) + ID(n) + values[0];
    ADD(values[2],
        n + ELEMENT(
          1)); n++; values[4] = ID(n);
  }
  printf("%d %d ", total, n);
  show(values, 5);

#pragma omp simd private(scratch) reduction(max : latest) reduction(^ : counted)
  for (int i = 0; i < 8; i++) scratch = i * 3 % 7, latest = scratch > latest ? scratch : latest, counted ^= i + 1;
#pragma omp parallel for simd private(scratch) reduction(+ : total) safelen(4) simdlen(2)
  for (int i = 0; i < 8; i++) scratch = i * i, values[i] = scratch, total += scratch;
  printf("%d %d %d\n", latest, counted, total);

  // An assignment in an inner construct counts as the last one too.
#pragma omp parallel for lastprivate(conditional : latest) schedule(static, 1)
  for (int i = 0; i < 12; i++) {
    if (i % 5 == 2) {
#pragma omp critical
      latest = i;
    }
  }
  printf("%d\n", latest);

  int i, j;
#pragma omp parallel for collapse(2) lastprivate(i, j) reduction(+ : grid[1][1:])
  for (i = 7; -2 < i; i = i - n)
    for (j = 1; 6 >= j; j = 2 + j) grid[1][1 + j % 3 % 2] += i;
  printf("%d %d ", i, j);
  show(grid[1], 3);

  unsigned char small;
  unsigned long big;
  total = 0;
#pragma omp parallel for reduction(+ : total) lastprivate(small)
  for (small = 9; small != 2; --small) total += small;
#pragma omp parallel for reduction(+ : total) lastprivate(big)
  for (big = 1ul << 40; big > 1ul << 33; big -= 1ul << 38) total += big >> 32;
#pragma omp parallel for reduction(+ : total)
  for (int *p = {values + 7}; p != values; p += -1) total += *p;
  printf("%d %d %lu\n", total, small, big);

  // Sections that start at the same element order their tasks, however they are written.
  int cells[2][4] = {{0}}, (*rows)[4] = cells;
#pragma omp parallel num_threads(2)
#pragma omp single
  {
#pragma omp task depend(out : cells[1][:4])
    cells[1][0] = 1;
#pragma omp task depend(inout : rows[n - 2][0:])
    cells[1][0] = cells[1][0] * 10 + 2;
#pragma omp task depend(inout : cells[1:1][:])
    cells[1][0] = cells[1][0] * 10 + 3;
  }
  printf("%d\n", cells[1][0]);
  return 0;
}
