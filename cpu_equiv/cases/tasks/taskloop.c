// A taskloop runs each iteration once, waits for them, and hands back the last value.
#include <stdio.h>
#include <unistd.h>

int main(void) {
  int hits[24] = {0}, last = -1, i = -1;
#pragma omp parallel num_threads(3)
#pragma omp single
  {
#pragma omp taskloop lastprivate(last, i)
    for (i = 2; i < 23; i += 4) {
      if (i == 2) usleep(2000);
      hits[i] += 1, last = 10 * i;
    }
    printf("first=%d last=%d i=%d\n", hits[2], last, i);
#pragma omp taskloop grainsize(2)
    for (long k = 23; k >= 20; k--) hits[k] += 2;
#pragma omp taskloop collapse(2) num_tasks(5)
    for (unsigned r = 0; r < 3; r++)
      for (int c = 0; c < 4; c++) hits[4 * r + c] += 4;
#pragma omp taskloop
    for (int k = last; k < 0; k++) hits[0] = 9;
#pragma omp taskloop nogroup if (last > 0) untied
    for (int k = 12; k < 15; k++) hits[k] += 6;
#pragma omp taskwait
  }
  for (int k = 0; k < 24; k++) printf("%d", hits[k]);
  printf("\n");
  return 0;
}
