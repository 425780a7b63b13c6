// num_threads and if decide the size of one team, and leave the next region alone.
#include <omp.h>
#include <stdio.h>

int main(void) {
  int three = 3, members = 0, ids = 0;
#pragma omp parallel num_threads(three + 2)
  {
#pragma omp atomic
    members++;
#pragma omp atomic
    ids += 1 << omp_get_thread_num();
  }
  printf("members=%d ids=%d\n", members, ids);
  for (int wanted = 0; wanted < 3; wanted++) {
    int size = 0, active = -1, level = -1;
#pragma omp parallel if (wanted) num_threads(three)
    if (omp_get_thread_num() == 0) {
      size = omp_get_num_threads();
      active = omp_in_parallel();
      level = omp_get_level();
    }
    printf("if(%d): size=%d active=%d level=%d\n", wanted, size, active, level);
#pragma omp parallel
    if (omp_get_thread_num() == 0) size = omp_get_num_threads();
    printf("next is default: %d, level after: %d\n", size == omp_get_max_threads(), omp_get_level());
  }
  return 0;
}
