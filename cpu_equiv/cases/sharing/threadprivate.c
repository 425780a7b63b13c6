// Each thread's copy starts from the initialiser and lasts from one region to the next.
#include <omp.h>
#include <stdio.h>

static int counter = 5;
static double table[2] = {1.5, 2.5};
#pragma omp threadprivate(counter, table)

static int next_ticket(void) {
  static int ticket = 100;
#pragma omp threadprivate(ticket)
  counter++;
  return ticket++;
}

int main(void) {
  double seen[3];
  omp_set_dynamic(0);
#pragma omp parallel num_threads(3)
  for (int call = 0; call <= omp_get_thread_num(); call++) table[1] += next_ticket();
#pragma omp parallel num_threads(3)
  seen[omp_get_thread_num()] = 1000 * counter + table[1];
  printf("%g %g %g, the initial thread has %d\n", seen[0], seen[1], seen[2], counter);
  return 0;
}
