// Only the chosen thread runs the block, and no other waits for it.
#include <omp.h>
#include <stdio.h>
#include <unistd.h>

int main(void) {
  int ran[5] = {0}, chosen = 1, released = 0, overtaken = 0;
#pragma omp parallel num_threads(3)
  {
    int bit = 1 << omp_get_thread_num();
#pragma omp master
    ran[0] += bit;
#pragma omp masked
    ran[1] += bit;
#pragma omp masked filter(chosen + 1)
    ran[2] += bit;
#pragma omp masked filter(7)
    ran[3] += bit;
#pragma omp masked
    for (int tries = 0; !overtaken && tries < 20000; tries++) {
      usleep(100);
#pragma omp atomic read
      overtaken = released;
    }
#pragma omp atomic write
    released = 1;
  }
#pragma omp parallel master num_threads(3)
  ran[4] += 10 * omp_get_num_threads() + omp_get_thread_num();
#pragma omp parallel masked num_threads(3)
  ran[4] += 100 << omp_get_thread_num();
  printf("%d %d %d %d %d overtaken=%d\n", ran[0], ran[1], ran[2], ran[3], ran[4], overtaken);
  return 0;
}
