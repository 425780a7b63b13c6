// A thread that arrives late must still copy the value from before the loop.
#include <omp.h>
#include <stdio.h>
#include <unistd.h>

int main(void) {
  int value = 5, row[2] = {1, 2}, seen[4];
#pragma omp parallel num_threads(4)
  {
    if (omp_get_thread_num() == 0) usleep(3000);
#pragma omp for firstprivate(value, row) lastprivate(value, row) schedule(static, 1)
    for (int i = 0; i < 4; i++) {
      seen[i] = value + row[1];
      value += 10 * i, row[1] += i;
    }
  }
  printf("seen=%d %d %d %d value=%d row=%d,%d\n", seen[0], seen[1], seen[2], seen[3], value, row[0], row[1]);
#pragma omp parallel for firstprivate(value) lastprivate(value) num_threads(2) schedule(static)
  for (int i = 0; i < 6; i++) value += i;
  printf("combined=%d\n", value);
  return 0;
}
