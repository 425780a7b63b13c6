// Several constructs in one long-lived region, as an iterative solver has them.
#include <math.h>
#include <stdio.h>

enum { N = 12 };

int main(void) {
  static double grids[2][N][N];
  double change = 0;
  int sweeps = 0;
  for (int i = 0; i < N; i++) grids[0][0][i] = grids[1][0][i] = 64;
#pragma omp parallel
  for (int now = 0, done = 0; !done; now = !now) {
#pragma omp single
    change = 0, sweeps++;
#pragma omp for collapse(2) reduction(max : change)
    for (int i = 1; i < N - 1; i++)
      for (int j = 1; j < N - 1; j++) {
        double(*old)[N] = grids[now];
        grids[!now][i][j] = (old[i - 1][j] + old[i + 1][j] + old[i][j - 1] + old[i][j + 1]) / 4;
        change = fmax(change, fabs(grids[!now][i][j] - old[i][j]));
      }
    done = change < 1;
#pragma omp barrier
  }
  printf("sweeps=%d change=%.6f centre=%.6f\n", sweeps, change, grids[0][4][6]);
  return 0;
}
