// A kernel's bounds may be any expressions, whose operands only the device has the values of.
#include <stdio.h>

#pragma omp declare target
int rows = 0;
static int twice(int n) { return 2 * n; }
#pragma omp end declare target

int main(void) {
  int hits[40] = {0}, bounds[2] = {3, 0}, divisor = 4, n = 37, step = 3, scratch = 0;
#pragma omp target data map(hits) map(to : bounds)
  {
#pragma omp target
    rows = 2, bounds[1] = 29;
    int *end = &bounds[1];
#pragma omp target teams distribute parallel for
    for (int i = bounds[0]; i < *end; i++) hits[i] += 1;
#pragma omp target teams distribute parallel for
    for (int i = 0; i < n / divisor + n % 5; i++) hits[i] += 10;
#pragma omp target teams distribute parallel for collapse(2)
    for (int i = 0; i < rows; i++)
      for (int j = twice(step); j > -1; j -= step) hits[20 * i + j] += 100;
#pragma omp target teams firstprivate(step) private(scratch)
#pragma omp distribute parallel for private(scratch)
    for (int i = n; i >= 30; i -= step) {
      scratch = 1000 * step;
      hits[i] += scratch;
    }
  }
  for (int i = 0; i < 40; i++) printf("%d%c", hits[i], i % 20 < 19 ? ' ' : '\n');
  return 0;
}
