// A function that a team calls may start a parallel region of its own, or hold an orphaned loop.
#include <omp.h>
#include <stdio.h>

#pragma omp declare target
static int sum_row(const int *row, int length) {
  int sum = 0, weights[] = {1, 10};
#pragma omp parallel for reduction(+ : sum) num_threads(3)
  for (int i = 0; i < length; i++) sum += weights[i % 2] * row[i];
  return sum;
}

static void bump(int *row, int length) {
#pragma omp for
  for (int i = 0; i < length; i++) row[i] += 100;
}
#pragma omp end declare target

int main(void) {
  int grid[2][5] = {{1, 2, 3, 4, 5}, {6, 7, 8, 9, 10}}, sums[2], team = 0;
#pragma omp target teams distribute num_teams(2) map(from : sums)
  for (int r = 0; r < 2; r++) sums[r] = sum_row(grid[r], 5);
#pragma omp target map(tofrom : team)
  {
    int wanted = 2;
    wanted++;
#pragma omp parallel num_threads(wanted)
    {
      bump(grid[1], 5);
#pragma omp master
      team = omp_get_num_threads() + grid[1][4];
    }
  }
  printf("%d %d team=%d %d\n", sums[0], sums[1], team, grid[1][0]);
  return 0;
}
