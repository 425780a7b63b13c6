// Collapsed device loops cover their whole space, rectangular or not.
#include <stdio.h>

int main(void) {
  int cube[3][4][5] = {{{0}}}, triangle[5][5] = {{0}}, depth = 5;
  long sum = 0;
#pragma omp target teams distribute parallel for collapse(3) num_teams(2) num_threads(4)
  for (int i = 0; i < 3; i++)
    for (int j = 3; j >= 0; j--)
      for (int k = 0; k < depth; k += 2) cube[i][j][k] += 100 * i + 10 * j + k + 1;
  for (int n = 0; n < 60; n++) sum += (n + 1) * cube[n / 20][n / 5 % 4][n % 5];
  printf("cube=%ld\n", sum);
#pragma omp target teams distribute parallel for collapse(2) num_teams(2) num_threads(3)
  for (int i = 0; i < 5; i++)
    for (int j = i; j < 5; j++) triangle[i][j]++;
  for (int n = 0; n < 25; n++) printf("%d%s", triangle[n / 5][n % 5], n % 5 < 4 ? "" : "\n");
  return 0;
}
