// `always` copies although the item is already present.
#include <stdio.h>

int main(void) {
  int in[2] = {1, 2}, out[2] = {0, 0};
#pragma omp target data map(to : in) map(alloc : out)
  {
    in[1] = 20;
#pragma omp target map(always, to : in) map(always, from : out)
    out[0] = in[0], out[1] = in[1];
    printf("%d %d\n", out[0], out[1]);
    out[1] = 5;
#pragma omp target map(always, close, tofrom : out[1 : 1])
    out[1] *= 3;
    printf("%d\n", out[1]);
  }
  return 0;
}
