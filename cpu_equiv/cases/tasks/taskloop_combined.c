// The combined forms start a team, and one of its threads creates the tasks.
#include <omp.h>
#include <stdio.h>

int main(void) {
  int hits[10] = {0}, last = 0, size = 0;
#pragma omp parallel master taskloop num_threads(3) lastprivate(last) shared(size, hits)
  for (int i = 0; i < 10; i++) {
    hits[i] += 1, last = i;
    if (i == 4) size = omp_get_num_threads();
  }
#pragma omp parallel master taskloop simd num_threads(2) grainsize(3) shared(hits)
  for (int i = 0; i < 10; i++) hits[i] += 10;
#pragma omp parallel num_threads(3)
  {
#pragma omp master taskloop
    for (int i = 1; i < 10; i += 2) hits[i] += 100;
#pragma omp barrier
#pragma omp single
#pragma omp taskloop simd num_tasks(2)
    for (int i = 9; i > 6; i--) hits[i] += 1000;
  }
  for (int i = 0; i < 10; i++) printf("%d ", hits[i]);
  printf("last=%d size=%d\n", last, size);
  return 0;
}
