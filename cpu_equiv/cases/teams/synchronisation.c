// Barriers, single, master and critical work among the threads of one team.
#include <omp.h>
#include <stdio.h>

int main(void) {
  int slots[6], rotated[6], looped[12], mirrored[12], once = 0, seen[6], primary = 0, guarded = 0;
#pragma omp target parallel num_threads(6) map(from : slots, rotated, looped, mirrored, seen) \
    map(tofrom : once, primary, guarded)
  {
    int me = omp_get_thread_num();
    slots[me] = me + 1;
#pragma omp barrier
    rotated[me] = slots[(me + 1) % 6];
#pragma omp for
    for (int i = 0; i < 12; i++) looped[i] = i * i;
#pragma omp for nowait
    for (int i = 0; i < 12; i++) mirrored[i] = looped[11 - i];
#pragma omp single
    once += 5;
    seen[me] = once;
#pragma omp master
    primary += me + 1;
#pragma omp critical
    guarded = guarded + me;
  }
  for (int i = 0; i < 6; i++) printf("%d/%d/%d ", rotated[i], mirrored[2 * i], seen[i]);
  printf("once=%d primary=%d guarded=%d\n", once, primary, guarded);
  return 0;
}
