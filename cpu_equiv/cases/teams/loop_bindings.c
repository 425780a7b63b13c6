// A `loop` construct shares its iterations among what it binds to, and runs each one once.
#include <stdio.h>

static int add_row(const int *row) {
  int sum = 0;
#pragma omp loop bind(thread) reduction(+ : sum)
  for (int j = 0; j < 6; j++) sum += row[j];
  return sum;
}

int main(void) {
  int grid[5][6] = {{0}}, sums[5], hits[7] = {0};
#pragma omp target teams num_teams(3) map(grid)
#pragma omp loop bind(teams)
  for (int i = 0; i < 5; i++) {
#pragma omp parallel num_threads(4)
#pragma omp loop bind(parallel)
    for (int j = 0; j < 6; j++) grid[i][j] += i * j + 1;
  }
#pragma omp target teams distribute parallel for map(to : grid) map(from : sums)
  for (int i = 0; i < 5; i++) sums[i] = add_row(grid[i]);
#pragma omp target parallel num_threads(3) map(hits)
  {
#pragma omp loop
    for (int i = 0; i < 7; i++) hits[i] += i;
#pragma omp loop
    for (int i = 0; i < 7; i++) hits[6 - i] *= 2;
  }
#pragma omp teams num_teams(2)
#pragma omp loop
  for (int i = 0; i < 7; i++) hits[i] += 100;
  for (int i = 0; i < 5; i++) printf("%d%c", sums[i], i < 4 ? ' ' : '\n');
  for (int i = 0; i < 7; i++) printf("%d%c", hits[i], i < 6 ? ' ' : '\n');
  return 0;
}
