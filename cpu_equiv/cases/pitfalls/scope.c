// `scope` gives each thread its copies, and ends with a barrier.
#include <omp.h>
#include <stdio.h>
#include <unistd.h>

int main(void) {
  int sum = 100, scratch = -1, written[3] = {0}, seen = 0;
#pragma omp parallel num_threads(3)
  {
    int me = omp_get_thread_num();
#pragma omp scope private(scratch) reduction(+ : sum)
    {
      scratch = me + 1;
      if (me == 2) usleep(2000);
      sum += scratch;
      written[me] = scratch;
    }
#pragma omp atomic
    seen += written[2] + sum;
  }
  printf("%d %d %d\n", sum, scratch, seen);
  return 0;
}
