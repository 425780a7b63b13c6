// Sections, copyprivate, ordered, linear and tasks work within one team on the device.
#include <omp.h>
#include <stdio.h>

int main(void) {
  int parts[3] = {0}, last = 0, copies[4], order = 0, spaced[6], position = 5, tasks[4] = {0};
#pragma omp target parallel num_threads(4) map(tofrom : parts, last, order, position, tasks) map(from : copies, spaced)
  {
    int value = 0;
#pragma omp sections lastprivate(last)
    {
      parts[0] += 1, last = 10;
#pragma omp section
      parts[1] += 2, last = 20;
#pragma omp section
      parts[2] += 3, last = 30;
    }
#pragma omp single copyprivate(value)
    value = last + parts[1];
    copies[omp_get_thread_num()] = value;
#pragma omp for ordered schedule(static, 1)
    for (int i = 1; i < 7; i++) {
#pragma omp ordered
      order = 10 * order + i;
    }
#pragma omp for linear(position : 3)
    for (int i = 0; i < 6; i++) spaced[i] = position, position += 3;
#pragma omp single
    {
#pragma omp task firstprivate(value)
      tasks[0] += ++value;
#pragma omp taskloop
      for (int i = 1; i < 4; i++) tasks[i] += i;
#pragma omp taskwait
      tasks[0] += value;
    }
  }
  printf("parts=%d%d%d last=%d copies=%d %d order=%d\n", parts[0], parts[1], parts[2], last, copies[0], copies[3], order);
  printf("spaced=%d %d position=%d tasks=%d %d\n", spaced[1], spaced[5], position, tasks[0], tasks[3]);
  return 0;
}
