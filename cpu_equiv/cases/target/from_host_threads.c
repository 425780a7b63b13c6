// The first offloads of a program may come from several host threads at once.
#include <stdio.h>

static void fill(int *row, int seed) {
#pragma omp target teams distribute parallel for map(from : row[0 : 8]) num_teams(2)
  for (int i = 0; i < 8; i++) row[i] = 10 * seed + i;
}

int main(void) {
  int rows[4][8], sum = 0;
#pragma omp parallel for num_threads(4)
  for (int r = 0; r < 4; r++) fill(rows[r], r);
  for (int r = 0; r < 4; r++)
    for (int i = 0; i < 8; i++) sum += (r + 1) * rows[r][i];
  printf("sum=%d\n", sum);
  return 0;
}
