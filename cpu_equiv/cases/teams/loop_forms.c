// Device loops take any canonical form.
#include <stdio.h>

int main(void) {
  int hits[24] = {0}, step = 5, *base = hits;
  long far = 1L << 40;
#pragma omp target teams distribute parallel for num_teams(2) num_threads(2)
  for (unsigned i = 2; i <= 22; i += step) hits[i] += 1;
#pragma omp target teams distribute parallel for num_teams(2) num_threads(2)
  for (long i = far + 23; i >= far + 3; i -= 4) hits[i - far] += 2;
#pragma omp target teams distribute parallel for num_teams(2) num_threads(2)
  for (signed char i = -60; 50 > i; i = i + 10) hits[(i + 60) / 5] += 4;
#pragma omp target teams distribute parallel for map(tofrom : base[0 : 24]) num_teams(2)
  for (int i = 20; i != 24; i++) {
    if (i == 21) continue;
    base[i] += 8;
  }
  for (int i = 0; i < 24; i++) printf("%x", hits[i]);
  printf("\n");
  return 0;
}
