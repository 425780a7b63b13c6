// taskwait joins children, taskgroup joins all descendants, and a barrier joins everything.
#include <stdio.h>
#include <unistd.h>

int main(void) {
  int child = 0, grandchild = 0, stray = 0;
#pragma omp parallel num_threads(2)
  {
#pragma omp master
    {
#pragma omp task
      usleep(2000), child = 1;
#pragma omp taskwait
      printf("child=%d\n", child);
#pragma omp taskgroup
      {
#pragma omp task
        {
#pragma omp task
          usleep(2000), grandchild = 2;
#pragma omp taskyield
        }
      }
      printf("grandchild=%d\n", grandchild);
#pragma omp task
      usleep(2000), stray = 3;
    }
#pragma omp barrier
#pragma omp master
    printf("stray=%d\n", stray);
  }
  return 0;
}
