// The cheapest path, row by row: the two buffers swap between launches, inside their data region.
// layers: kernels = 1
#include <stdio.h>
#include <stdlib.h>

#define MIN(a, b) ((a) <= (b) ? (a) : (b))

int rows = 7, columns = 12;
int *wall;

static int run(void) {
  int *before = calloc(columns, sizeof(int)), *after = calloc(columns, sizeof(int)), least;
#pragma omp target data map(to : wall[0 : rows * columns]) map(tofrom : before[0 : columns], after[0 : columns])
  for (int row = 0; row < rows; row++) {
    int *spare = before;
    before = after;
    after = spare;
#pragma omp target teams distribute parallel for private(least) num_teams(256) num_threads(1024)
    for (int c = 0; c < columns; c++) {
      least = before[c];
      if (c > 0) least = MIN(least, before[c - 1]);
      if (c < columns - 1) least = MIN(least, before[c + 1]);
      after[c] = wall[row * columns + c] + least;
    }
  }
  return after[columns / 2];
}

int main(void) {
  wall = malloc(rows * columns * sizeof *wall);
  for (int i = 0; i < rows * columns; i++) wall[i] = i * 13 % 10;
  printf("%d\n", run());
  return 0;
}
