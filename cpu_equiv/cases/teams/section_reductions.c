// Reductions in a kernel take open-ended sections, rows, and initialisers that are calls.
#include <stdio.h>

struct range { int low, high; };
#pragma omp declare target
static void empty(struct range *range) { range->low = 1000, range->high = -1000; }
static void widen(struct range *range, const struct range *by) {
  if (by->low < range->low) range->low = by->low;
  if (by->high > range->high) range->high = by->high;
}
#pragma omp end declare target
#pragma omp declare reduction(span : struct range : widen(&omp_out, &omp_in)) initializer(empty(&omp_priv))

int main(void) {
  int tail[6] = {1, 1, 1, 1, 1, 1}, grid[3][2] = {{1, 2}, {3, 4}, {5, 6}};
  struct range range = {50, 50};
#pragma omp target teams distribute parallel for num_teams(2) map(tail, grid, range) \
    reduction(+ : tail[2:]) reduction(max : grid[1:2][:]) reduction(span : range)
  for (int i = 0; i < 40; i++) {
    struct range here = {i + 20, i + 30};
    tail[2 + i % 4] += i;
    if (i > grid[1 + i % 2][i / 20]) grid[1 + i % 2][i / 20] = i;
    widen(&range, &here);
  }
  for (int i = 0; i < 6; i++) printf("%d/%d ", tail[i], grid[i / 2][i % 2]);
  printf("%d..%d\n", range.low, range.high);
  return 0;
}
