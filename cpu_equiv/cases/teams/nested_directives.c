// Serial code in a team runs once, and its variables are shared with the team's parallel loops.
#include <stdio.h>

int main(void) {
  int grid[4][40], serial_runs[4] = {0}, totals[4];
#pragma omp target map(from : grid, totals)
#pragma omp teams num_teams(2) thread_limit(8)
#pragma omp distribute
  for (int r = 0; r < 4; r++) {
    int offset = 100 * r, staging[40];
    serial_runs[r]++;
#pragma omp parallel for
    for (int c = 0; c < 40; c++) staging[c] = offset + c;
    offset = 1;
#pragma omp parallel for
    for (int c = 0; c < 40; c++) grid[r][c] = staging[39 - c] + offset;
    totals[r] = 0;
    for (int c = 0; c < 40; c++) totals[r] += grid[r][c];
  }
  for (int r = 0; r < 4; r++) printf("runs=%d first=%d total=%d\n", serial_runs[r], grid[r][0], totals[r]);
  return 0;
}
