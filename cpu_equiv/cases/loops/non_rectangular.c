// Inner bounds that depend on an outer counter, with rows that are empty.
#include <stdio.h>

static int hits[6][12];

static void report(const char *shape) {
  printf("%s:", shape);
  for (int i = 0; i < 6; i++) {
    long row = 0;
    for (int j = 0; j < 12; j++) row += (long)hits[i][j] << j, hits[i][j] = 0;
    printf(" %lx", row);
  }
  printf("\n");
}

int main(void) {
  int n = 6;
#pragma omp parallel for collapse(2)
  for (int i = 0; i < n; i++)
    for (int j = 0; j < i; j++) hits[i][j]++;
  report("lower");
#pragma omp parallel for collapse(2)
  for (int i = 0; i < n; i++)
    for (int j = i; j < n; j++) hits[i][j]++;
  report("upper");
#pragma omp parallel for collapse(2)
  for (int i = 0; i < n; i++)
    for (int j = i + 1; j <= 2 * i + 1; j++) hits[i][j]++;
  report("fan");
#pragma omp parallel for collapse(2)
  for (int i = 0; i < n; i++)
    for (int j = 0; j < 8 - i; j++) hits[i][j]++;
  report("narrowing");
  return 0;
}
