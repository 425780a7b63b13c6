// Lengths that come from parameters, const variables and initialisers are the same in a kernel.
#include <stdio.h>

struct point { int x, y; };
static const int weights[] = {2, 3, 5};

static int weigh(int rows, int columns, int grid[rows][columns]) {
  int sum = 0, cube[2][rows][columns];
#pragma omp target map(to : grid[0:rows], weights) map(from : cube) map(sum)
  {
    for (int i = 0; i < rows; i++)
      for (int j = 0; j < columns; j++) cube[1][i][j] = cube[0][i][j] = grid[i][j] * weights[j];
    sum = sizeof cube + 1000 * sizeof grid[0];
  }
  return sum + 100000 * cube[1][rows - 1][columns - 1];
}

int main(void) {
  int grid[2][3] = {{1, 2, 3}, {4, 5, 6}}, out[8];
  struct point elided[] = {1, 2, 3, 4, 5}, braced[] = {{1, 2}, {3}}, moved[] = {{1}, [3] = {7, 8}};
  char words[][4] = {"one", "two", {'s', 'i', 'x'}};
  int flat[][2] = {1, 2, 3}, called[] = {weigh(2, 3, grid), sizeof flat, (int)2.5};
#pragma omp target map(from : out)
  {
    const int count = 3;
    int fixed[count][2], boxed = {4};
    char text[] = {"abc"};
    int add(int, int);
    fixed[2][1] = boxed;
    out[0] = sizeof elided + elided[2].x;
    out[1] = sizeof braced + braced[1].x;
    out[2] = sizeof moved + moved[3].y;
    out[3] = sizeof words + words[2][1];
    out[4] = sizeof flat + flat[1][0];
    out[5] = sizeof called + called[0];
    out[6] = sizeof fixed + fixed[2][1];
    out[7] = sizeof text + text[2];
  }
  for (int i = 0; i < 8; i++) printf("%d%c", out[i], i < 7 ? ' ' : '\n');
  return 0;
}
