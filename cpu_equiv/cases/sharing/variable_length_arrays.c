// Variable-length arrays keep the extents that they were declared with, in every clause.
#include <stdio.h>

static void run(int rows, int columns) {
  int grid[rows][columns], line[columns], last[rows], scratch[rows + 1];
  for (int r = 0; r < rows; r++)
    for (int c = 0; c < columns; c++) grid[r][c] = 0, line[c] = c + 1;
  scratch[0] = -1;
  int count = rows;
  rows = columns = 1;
#pragma omp parallel for firstprivate(line) lastprivate(last) private(scratch) num_threads(2)
  for (int r = 0; r < count; r++) {
    scratch[0] = sizeof scratch / sizeof *scratch;
    for (unsigned c = 0; c < sizeof line / sizeof *line; c++) grid[r][c] = 10 * r + line[c]++;
    for (int k = 0; k < count; k++) last[k] = r * k + scratch[0];
  }
  for (int r = 0; r < count; r++) printf("%d %d last=%d\n", grid[r][0], grid[r][4], last[r]);
  printf("line=%d scratch=%d\n", line[4], scratch[0]);
}

int main(void) {
  run(4, 5);
  return 0;
}
