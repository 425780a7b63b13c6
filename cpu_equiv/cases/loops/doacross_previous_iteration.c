// `omp_cur_iteration - 1` is the iteration before this one.
#include <stdio.h>
#include <unistd.h>

int main(void) {
  unsigned chain = 1;
#pragma omp parallel for ordered(1) schedule(static, 1) num_threads(3)
  for (int i = 2; i < 9; i++) {
#pragma omp ordered doacross(sink : omp_cur_iteration - 1)
    if (i % 3 == 2) usleep(2000);
    chain = 3 * chain + i;
#pragma omp ordered doacross(source : omp_cur_iteration)
  }
  printf("%u\n", chain);
  return 0;
}
