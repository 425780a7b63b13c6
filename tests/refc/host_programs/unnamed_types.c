// Types that have no name of their own: a row of run-time length, and a struct inside another.
#include <stdio.h>
int main(void) {
  int rows = 3, columns = 4, grid[rows][columns], sum = 0;
  struct { int x; struct { int y; } inner[2]; } outer = {1, {{2}, {3}}};
  __typeof__(outer.inner[0]) part = {10};
#pragma omp parallel for reduction(+ : sum)
  for (int (*row)[columns] = grid; row < grid + rows; row++)
    for (int k = 0; k < columns; k++) sum += (*row)[k] = k + part.y;
  printf("%d %d\n", sum, grid[2][3]);
  return 0;
}
