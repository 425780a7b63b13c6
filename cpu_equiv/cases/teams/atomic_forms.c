// Captures, reads, writes and comparisons keep their meaning on the device.
#include <stdio.h>

int main(void) {
  int x[1] = {5}, v[7], high[1] = {-9}, low[1] = {99};
#pragma omp target map(from : v)
  {
#pragma omp atomic capture
    v[0] = ++x[0];
#pragma omp atomic capture
    { v[1] = x[0]; x[0] *= 4; }
#pragma omp atomic capture
    v[2] = x[0] = 100 - x[0];
#pragma omp atomic capture
    { x[0] >>= 1; v[3] = x[0]; }
#pragma omp atomic capture
    { v[4] = x[0]; x[0] = 9; }
#pragma omp atomic compare capture
    { v[5] = x[0]; if (x[0] == 9) { x[0] = 11; } }
#pragma omp atomic read
    v[6] = x[0];
#pragma omp atomic write
    x[0] = -1;
  }
#pragma omp target teams distribute parallel for num_teams(2) num_threads(8)
  for (int i = 0; i < 40; i++) {
    int value = i * 17 % 41 + 1;
#pragma omp atomic compare
    if (high[0] < value) { high[0] = value; }
#pragma omp atomic compare
    low[0] = value < low[0] ? value : low[0];
  }
  for (int i = 0; i < 7; i++) printf("%d ", v[i]);
  printf("x=%d high=%d low=%d\n", x[0], high[0], low[0]);
  return 0;
}
