// One thread runs the block each time, and the others wait for it.
#include <omp.h>
#include <stdio.h>
#include <unistd.h>

int main(void) {
  int runs = 0, seen[4] = {0};
#pragma omp parallel num_threads(4)
  for (int round = 0; round < 3; round++) {
#pragma omp single
    {
      usleep(1000);
#pragma omp atomic
      runs++;
    }
    seen[omp_get_thread_num()] += runs;
#pragma omp barrier
  }
  printf("runs=%d seen=%d %d %d %d\n", runs, seen[0], seen[1], seen[2], seen[3]);
  return 0;
}
