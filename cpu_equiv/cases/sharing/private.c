// Each thread has its own copy, and the original keeps its value.
#include <omp.h>
#include <stdio.h>
#include <unistd.h>

struct point { int x, y; };
static int global = 7;

int main(void) {
  int scalar = 1, array[3] = {1, 2, 3}, sums[3];
  struct point point = {4, 5};
#pragma omp parallel num_threads(3) private(scalar, array, point, global)
  {
    int me = omp_get_thread_num();
    scalar = me, array[2] = 10 * me, point.y = 100 * me, global = 1000 * me;
#pragma omp barrier
    sums[me] = scalar + array[2] + point.y + global;
  }
  printf("sums: %d %d %d\n", sums[0], sums[1], sums[2]);
#pragma omp parallel num_threads(3)
  {
#pragma omp for private(scalar)
    for (int i = 0; i < 3; i++) {
      scalar = i + 20;
      usleep(1000);
      sums[i] = scalar;
    }
#pragma omp single private(global)
    global = -1;
  }
  printf("sums: %d %d %d\n", sums[0], sums[1], sums[2]);
  printf("originals: %d %d %d %d\n", scalar, array[2], point.y, global);
  return 0;
}
