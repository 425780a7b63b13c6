// Sections of several dimensions cover whole rows, of fixed or variable length.
#include <stdio.h>

static void scale(int rows, int columns, int grid[rows][columns]) {
#pragma omp target teams distribute parallel for collapse(2) map(tofrom : grid[0 : rows][0 : columns])
  for (int r = 0; r < rows; r++)
    for (int c = 0; c < columns; c++) grid[r][c] = 2 * grid[r][c] + r;
}

int main(void) {
  int grid[4][3], length = 3, line[length];
  for (int n = 0; n < 12; n++) grid[n / 3][n % 3] = n;
#pragma omp target map(tofrom : grid[1 : 2][0 : 3]) map(from : line)
  for (int c = 0; c < 3; c++) grid[1][c] += 100, grid[2][c] += 200, line[c] = grid[2][c];
#pragma omp target map(tofrom : grid[3][1 : 2])
  grid[3][1] = grid[3][2] = -1;
  scale(4, 3, grid);
  for (int r = 0; r < 4; r++) printf("%d %d %d\n", grid[r][0], grid[r][1], grid[r][2]);
  printf("line=%d %d\n", line[0], line[2]);
  return 0;
}
