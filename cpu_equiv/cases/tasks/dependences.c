// Flow, anti and output dependences each hold a fast task behind a slow one.
#include <stdio.h>
#include <unistd.h>

int main(void) {
  int x = 1, first = 0, second = 0, y = 0;
#pragma omp parallel num_threads(3)
#pragma omp single
  {
#pragma omp task depend(out : x)
    usleep(2000), x = 2;
#pragma omp task depend(in : x)
    usleep(2000), first = x;
#pragma omp task depend(in : x) depend(out : y)
    second = 10 * x, usleep(1000), y = 1;
#pragma omp task depend(inout : x)
    x *= 3, usleep(1000), x += 1;
#pragma omp task depend(out : x, y)
    x *= 5, y *= 4;
  }
  printf("x=%d first=%d second=%d y=%d\n", x, first, second, y);
  return 0;
}
