// Each iteration waits for just the earlier ones that it names.
#include <stdio.h>
#include <unistd.h>

int main(void) {
  int chain[12] = {1, 0, 1}, grid[4][5];
#pragma omp parallel for ordered(1) schedule(static, 1) num_threads(3)
  for (int i = 4; i < 12; i += 2) {
#pragma omp ordered depend(sink : i - 2)
    if (i == 4) usleep(2000);
    chain[i] = 3 * chain[i - 2] + i;
#pragma omp ordered depend(source)
  }
  printf("%d %d\n", chain[6], chain[10]);
  for (int n = 0; n < 20; n++) grid[n / 5][n % 5] = 1;
#pragma omp parallel for ordered(2) schedule(static, 1) num_threads(3)
  for (int i = 1; i < 4; i++)
    for (int j = 1; j < 5; j++) {
#pragma omp ordered depend(sink : i - 1, j) depend(sink : i, j - 1)
      if (i == 1) usleep(500);
      grid[i][j] = grid[i - 1][j] + grid[i][j - 1];
#pragma omp ordered depend(source)
    }
  printf("%d %d\n", grid[2][3], grid[3][4]);
  return 0;
}
