// Maps and updates take dereferences, rows, and sections that aren't contiguous.
#include <stdio.h>

struct box { int first, values[4], last; };

int main(void) {
  int grid[3][4], line[8], single = 5, *pointer = &single, unused[2] = {1, 2};
  struct box box = {1, {2, 3, 4, 5}, 6}, *boxed = &box;
  for (int i = 0; i < 12; i++) grid[i / 4][i % 4] = i;
  for (int i = 0; i < 8; i++) line[i] = i;
#pragma omp target map(*pointer) map(boxed->values[1:2]) map(to : unused)
  {
    *pointer *= 3;
    boxed->values[2] += boxed->values[1];
  }
  printf("%d %d\n", single, box.values[2]);
#pragma omp target data map(to : grid, line)
  {
#pragma omp target
    for (int i = 0; i < 12; i++) grid[i / 4][i % 4] += 100, line[i % 8] += 100;
#pragma omp target update from(grid[1:2][1:2])
#pragma omp target update from(line[1:3:2])
#pragma omp target update from(grid[0][3:1])
  }
  for (int i = 0; i < 12; i++) printf("%d%c", grid[i / 4][i % 4], i < 11 ? ' ' : '\n');
  for (int i = 0; i < 8; i++) printf("%d%c", line[i], i < 7 ? ' ' : '\n');
  return 0;
}
