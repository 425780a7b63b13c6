// Dependences may be on sections of members, and of what a pointer to an array names.
#include <stdio.h>
#include <unistd.h>

struct queue { int head, slots[4]; };

int main(void) {
  struct queue queues[2] = {{0}}, *last = &queues[1];
  int line[4] = {0}, (*whole)[4] = &line;
#pragma omp parallel num_threads(4)
#pragma omp single
  {
#pragma omp task depend(out : queues[1].slots[1:2])
    usleep(2000), queues[1].slots[2] = 6;
#pragma omp task depend(inout : last->slots[1:2])
    last->slots[2] *= 7;
#pragma omp task depend(out : line[2:2])
    usleep(2000), line[3] = 8;
#pragma omp task depend(inout : (*whole)[2:])
    line[3] *= 9;
  }
  printf("%d %d\n", last->slots[2], line[3]);
  return 0;
}
