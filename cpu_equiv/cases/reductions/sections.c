// An array section keeps its offset, and its neighbours are left alone.
#include <stdio.h>

static void show(const int *values) {
  for (int i = 0; i < 8; i++) printf("%d%c", values[i], i < 7 ? ' ' : '\n');
}

int main(void) {
  int values[8] = {1, 2, 3, 4, 5, 6, 7, 8}, *pointer = values, start = 2, length = 3;
#pragma omp parallel for reduction(+ : values[start : length]) num_threads(3)
  for (int i = 0; i < 9; i++) values[start + i % length] += 10 * i;
  show(values);
#pragma omp parallel num_threads(3) reduction(* : pointer[start + 3 : 2])
  pointer[5] *= 2, pointer[6] *= 3;
  show(values);
#pragma omp parallel num_threads(2)
#pragma omp for reduction(min : pointer[ : 2])
  for (int i = 0; i < 4; i++)
    if (-i < pointer[i % 2]) pointer[i % 2] = -i;
  show(values);
#pragma omp parallel num_threads(2) reduction(+ : values[6 : ])
  values[6] += 1, values[7] += 2;
  show(values);
  int grid[3][2] = {{1, 2}, {3, 4}, {5, 6}};
#pragma omp parallel num_threads(2) reduction(+ : grid[1 : 2][0 : 2])
  grid[1][0] += 10, grid[2][1] += 20;
  printf("%d %d %d %d\n", grid[0][1], grid[1][0], grid[2][0], grid[2][1]);
  return 0;
}
