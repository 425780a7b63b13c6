// Cancellation is off unless the environment enables it, so every construct runs to its end.
#include <stdio.h>

int main(void) {
  int iterations = 0, sections = 0, tasks = 0, members = 0;
#pragma omp parallel num_threads(2)
  {
#pragma omp for
    for (int i = 0; i < 8; i++) {
#pragma omp cancel for if (i == 1)
#pragma omp cancellation point for
#pragma omp atomic
      iterations++;
    }
#pragma omp sections
    {
      {
#pragma omp cancel sections
        sections++;
      }
    }
#pragma omp single
#pragma omp taskgroup
#pragma omp task
    {
#pragma omp cancel taskgroup
      tasks++;
    }
#pragma omp cancel parallel
#pragma omp barrier
#pragma omp atomic
    members++;
  }
  printf("%d %d %d %d\n", iterations, sections, tasks, members);
  return 0;
}
