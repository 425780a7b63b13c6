// Clauses of OpenMP 5.1 fix the size of a taskloop's tasks, and a scope has copies of its own.
#include <omp.h>
#include <stdio.h>

int main(void) {
  int places[11], place = 0, total = 0, threads = 0, scratch = 7;

  // Each task counts its own iterations, from its own copy.
#pragma omp parallel num_threads(2)
#pragma omp single
#pragma omp taskloop grainsize(strict : 4) firstprivate(place)
  for (int i = 0; i < 11; i++) places[i] = place++;
  for (int i = 0; i < 11; i++) printf("%d%c", places[i], i < 10 ? ' ' : '\n');

#pragma omp parallel num_threads(3)
  {
#pragma omp scope private(scratch) reduction(+ : total)
    scratch = 2, total += scratch;
#pragma omp masked filter(omp_get_num_threads() - 1)
    threads = total / omp_get_num_threads();
  }
  printf("%d %d\n", threads, scratch);
  return 0;
}
