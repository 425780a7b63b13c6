// private and firstprivate items are the region's own, even when they are also present.
#include <stdio.h>

struct pair { int a, b; };

int main(void) {
  int scalar = 1, scratch = 2, array[3] = {1, 2, 3}, buffer[2] = {8, 9}, result = 0;
  struct pair pair = {10, 20};
  for (int round = 0; round < 2; round++) {
#pragma omp target firstprivate(scalar, array, pair) private(scratch, buffer) map(tofrom : result)
    {
      scratch = 100, buffer[1] = 1000;
      result += scalar++ + array[2]++ + pair.b++ + scratch + buffer[1];
    }
  }
  printf("result=%d originals=%d %d %d %d %d\n", result, scalar, scratch, array[2], buffer[1], pair.b);
#pragma omp target data map(to : array)
  {
    array[0] = 40;
#pragma omp target firstprivate(array) map(from : result)
    result = array[0];
  }
  printf("from the host: %d\n", result);
  return 0;
}
