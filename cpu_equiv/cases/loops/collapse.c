// Collapsed loops form one space, in row-major order, which the schedule then divides.
#include <omp.h>
#include <stdio.h>

int main(void) {
  int owner[2][3][2], i, j, k;
  long sum = 0;
#pragma omp parallel for collapse(3) schedule(static, 1) num_threads(5)
  for (i = 0; i < 2; i++)
    for (j = 0; j < 3; j++) {
      for (k = 0; k < 2; k++) owner[i][j][k] = omp_get_thread_num();
    }
  for (int n = 0; n < 12; n++) printf("%d%c", owner[n / 6][n / 2 % 3][n % 2], n < 11 ? ' ' : '\n');
#pragma omp parallel for collapse(2) reduction(+ : sum) lastprivate(i, j) schedule(monotonic : dynamic, 4)
  for (i = 10; i > 0; i -= 3)
    for (j = -4; j <= 5; j += 2) sum += i * i * (j + 7);
  printf("sum=%ld i=%d j=%d\n", sum, i, j);
#pragma omp parallel for collapse(1 + 1) schedule(static, 1) num_threads(4)
  for (unsigned char a = 0; a < 2; a++)
    for (long b = 0; b < 3; b++)
      for (int c = 0; c < 2; c++) owner[a][b][c] = omp_get_thread_num();
  for (int n = 0; n < 12; n++) printf("%d%c", owner[n / 6][n / 2 % 3][n % 2], n < 11 ? ' ' : '\n');
  return 0;
}
