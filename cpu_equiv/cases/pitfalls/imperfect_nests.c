// Code between collapsed loops sets up what the body uses, and `continue` ends one iteration.
#include <stdio.h>

int main(void) {
  int grid[3][4][2] = {{{0}}}, total = 0;
#pragma omp parallel for collapse(3) num_threads(3)
  for (int i = 0; i < 3; i++) {
    int row = 100 * i;
    for (int j = 0; j < 4; j++) {
      int column = row + 10 * j;
      for (int k = 0; k < 2; k++) {
        if ((i + j + k) % 3 == 0) continue;
        grid[i][j][k] = column + k + 1;
      }
    }
  }
#pragma omp target teams distribute parallel for collapse(2) map(to : grid) reduction(+ : total)
  for (int i = 0; i < 3; i++) {
    int weight = i + 1;
    for (int j = 0; j < 4; j++) {
      if (j == i) continue;
      total += weight * (grid[i][j][0] + grid[i][j][1]);
    }
  }
  for (int n = 0; n < 24; n++) printf("%d ", grid[n / 8][n / 2 % 4][n % 2]);
  printf("%d\n", total);
  return 0;
}
