// Run with OMP_CANCELLATION=true. A cancelled construct must not affect the next.
#include <stdio.h>
int main(void) {
  int after = 0, reached = 0, complete = 0, tasks = 0;
  for (int round = 0; round < 20; round++) {
#pragma omp parallel num_threads(1 + round % 4)
    {
#pragma omp for schedule(dynamic)
      for (int i = 0; i < 50; i++) {
#pragma omp cancel for
        reached = 1;
      }
#pragma omp for reduction(+ : complete)
      for (int i = 0; i < 5; i++) {
#pragma omp cancel for if (0)
        complete++;
      }
#pragma omp for
#pragma omp unroll partial(2)
      for (int i = 0; i < 50; i++) {
#pragma omp cancel for
        reached = 4;
      }
#pragma omp sections
      {
#pragma omp section
        {
#pragma omp cancel sections
          reached = 2;
        }
      }
    }
#pragma omp parallel num_threads(1 + round % 4)
    {
      int leaves = 0;
#pragma omp single nowait
      leaves = 1;
#pragma omp cancel parallel if (leaves)
#pragma omp barrier
      after = 1;
    }
  }
#pragma omp taskgroup
  for (int i = 0; i < 5; i++) {
#pragma omp task shared(tasks) if (0)
    {
      tasks++;
#pragma omp cancel taskgroup
      reached = 3;
    }
  }
  printf("%d %d %d %d\n", after, reached, complete, tasks > 0);
  return 0;
}
