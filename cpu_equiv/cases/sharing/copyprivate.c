// One thread's values reach all the others, whatever their shape.
#include <omp.h>
#include <stdio.h>
#include <unistd.h>

struct span { long low, high; };
static int global;
#pragma omp threadprivate(global)

int main(void) {
  long seen[3];
  int runs = 0;
#pragma omp parallel num_threads(3)
  {
    int scalar = 0, array[4] = {0};
    struct span span = {0, 0};
#pragma omp single copyprivate(scalar, array, span, global)
    {
      usleep(1000);
      runs++;
      scalar = 1, array[3] = 20, span.high = 300, global = 4000;
    }
    seen[omp_get_thread_num()] = scalar + array[3] + span.high + global;
    scalar = array[3] = 0;
  }
  printf("%ld %ld %ld runs=%d\n", seen[0], seen[1], seen[2], runs);
  return 0;
}
