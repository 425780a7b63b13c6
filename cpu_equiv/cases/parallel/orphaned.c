// Orphaned directives bind to the caller's team, or to a team of one outside any region.
#include <omp.h>
#include <stdio.h>

static int total, singles, owner[6];

static void work(int scale) {
#pragma omp for reduction(+ : total) schedule(static, 1)
  for (int i = 0; i < 6; i++) {
    total += scale * i;
    owner[i] = omp_get_thread_num();
  }
#pragma omp single
  singles++;
#pragma omp barrier
#pragma omp master
  printf("total=%d singles=%d owners=%d%d%d\n", total, singles, owner[1], owner[2], owner[4]);
}

int main(void) {
  work(1);
#pragma omp parallel num_threads(3)
  work(10);
  return 0;
}
