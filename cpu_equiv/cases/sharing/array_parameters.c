// A parameter written as an array is a pointer, also to rows of variable length.
#include <stdio.h>

static void fill(int rows, int columns, double grid[rows][columns], const int offsets[], int fixed[2][3]) {
#pragma omp parallel for firstprivate(grid, offsets)
  for (int r = 0; r < rows; r++) {
    for (int c = 0; c < columns; c++) grid[r][c] = offsets[r] + c * 0.5;
    if (r < 2) fixed[r][2] = sizeof grid[0] + r;
  }
  double(*row)[columns] = grid + 1;
#pragma omp parallel
#pragma omp single
  row[1][1] = -row[0][1];
}

int main(void) {
  double grid[3][4];
  int offsets[3] = {10, 20, 30}, fixed[2][3] = {{0}};
  fill(3, 4, grid, offsets, fixed);
  printf("%g %g %g %g %d %d\n", grid[0][3], grid[1][0], grid[2][1], grid[2][3], fixed[0][2], fixed[1][2]);
  return 0;
}
