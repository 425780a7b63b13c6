// Unlisted scalars are firstprivate; arrays and structs go both ways; defaultmap changes that.
#include <stdio.h>

struct pair { int a, b; };
static int global_array[2] = {5, 6}, global_scalar = 7;

int main(void) {
  int scalar = 1, array[2][2] = {{1, 2}, {3, 4}};
  struct pair pair = {10, 20};
#pragma omp target
  {
    array[1][1] += scalar++;
    pair.b += scalar;
    global_array[1] += global_scalar++;
  }
  printf("%d %d %d %d %d\n", scalar, array[1][1], pair.b, global_array[1], global_scalar);
#pragma omp target defaultmap(tofrom : scalar)
  scalar += 40;
#pragma omp target defaultmap(firstprivate : aggregate) map(tofrom : scalar)
  scalar += array[0][1]++;
  printf("%d %d\n", scalar, array[0][1]);
  return 0;
}
