// Inner regions see the private variables of their own outer thread.
#include <omp.h>
#include <stdio.h>

int main(void) {
  int cells[2][3] = {{0}}, base = 100;
  omp_set_max_active_levels(2);
#pragma omp parallel num_threads(2) firstprivate(base)
  {
    int outer = omp_get_thread_num(), sum = 0;
    base += 10 * outer;
#pragma omp parallel num_threads(3) reduction(+ : sum)
    {
      cells[outer][omp_get_thread_num()] = base + omp_get_level();
      sum += omp_get_thread_num() + outer;
    }
    cells[outer][0] += 1000 * sum;
  }
  for (int row = 0; row < 2; row++) printf("%d %d %d\n", cells[row][0], cells[row][1], cells[row][2]);
  printf("base=%d\n", base);
  return 0;
}
