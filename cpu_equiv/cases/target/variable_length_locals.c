// A kernel may declare variable-length arrays and pointers to their rows.
#include <stdio.h>

int main(void) {
  int columns = 3, flat[6] = {1, 2, 3, 4, 5, 6}, sums[2];
#pragma omp target teams distribute parallel for num_teams(2) num_threads(2) map(from : sums)
  for (int r = 0; r < 2; r++) {
    int(*rows)[columns] = (int(*)[columns])flat;
    sums[r] = sizeof *rows;
    for (int c = 0; c < columns; c++) sums[r] += 100 * rows[r][c];
  }
  printf("%d %d\n", sums[0], sums[1]);
  return 0;
}
