// Each phase reads what a slower neighbour wrote in the one before.
#include <omp.h>
#include <stdio.h>
#include <unistd.h>

int main(void) {
  int slots[3] = {0}, seen[3] = {0};
#pragma omp parallel num_threads(3)
  {
    int me = omp_get_thread_num();
    for (int phase = 0; phase < 3; phase++) {
      if (me == phase) usleep(1500);
      slots[me] = 3 * phase + me + 1;
#pragma omp barrier
      seen[me] = 10 * seen[me] + slots[(me + 1) % 3];
#pragma omp barrier
    }
  }
  printf("%d %d %d\n", seen[0], seen[1], seen[2]);
  return 0;
}
