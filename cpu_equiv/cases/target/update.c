// An update copies just its section, in just its direction, and only if its condition holds.
#include <omp.h>
#include <stdio.h>

int main(void) {
  int values[6] = {0, 1, 2, 3, 4, 5}, seen[6], scalar = 1, no = 0;
  int shared = omp_get_num_devices() == 0;
#pragma omp target data map(to : values, scalar)
  {
    values[1] = 10, values[2] = 20, scalar = 2;
    if (!shared) values[0] = values[3] = -1;
#pragma omp target update to(values[1 : 2], scalar)
#pragma omp target update to(values) if (no)
#pragma omp target map(from : seen) map(tofrom : scalar)
    for (int i = 0; i < 6; i++) seen[i] = values[i], values[i] += 100 * scalar;
#pragma omp target update from(values[4 : 1]) if (!no)
  }
  for (int i = 0; i < 6; i++) printf("%d ", seen[i]);
  printf("back=%d neighbours=%d\n", values[4], shared || (values[3] == -1 && values[5] == 5));
  return 0;
}
