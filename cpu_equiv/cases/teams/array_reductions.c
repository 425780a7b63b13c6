// Arrays and sections are reduced on the device element by element.
#include <stdio.h>

int main(void) {
  int bins[4] = {1, 2, 3, 4}, peaks[5] = {-50, -50, -50, -50, -50};
#pragma omp target teams distribute parallel for num_teams(2) num_threads(5) map(tofrom : bins, peaks) \
    reduction(+ : bins) reduction(max : peaks[1 : 3])
  for (int i = 0; i < 40; i++) {
    bins[i % 4] += i;
    if (i - 45 > peaks[1 + i % 3]) peaks[1 + i % 3] = i - 45;
  }
  printf("%d %d %d %d\n", bins[0], bins[1], bins[2], bins[3]);
  printf("%d %d %d %d %d\n", peaks[0], peaks[1], peaks[2], peaks[3], peaks[4]);
  return 0;
}
