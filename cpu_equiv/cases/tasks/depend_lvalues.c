// Dependences may be on members, dereferences, sections and all memory.
#include <stdio.h>
#include <unistd.h>

struct cell { int value, other; };

int main(void) {
  struct cell cells[2] = {{1, 0}, {2, 0}}, *second = &cells[1];
  int plain = 3, *pointer = &plain, block[4] = {4}, *start = block, total = 0;
#pragma omp parallel num_threads(4)
#pragma omp single
  {
#pragma omp task depend(out : cells[1].value)
    usleep(2000), cells[1].value = 20;
#pragma omp task depend(inout : second->value)
    second->value *= 3;
#pragma omp task depend(out : plain)
    usleep(2000), plain = 30;
#pragma omp task depend(inout : *pointer)
    *pointer *= 5;
#pragma omp task depend(out : block[0:4])
    usleep(2000), block[3] = 40;
#pragma omp task depend(inout : start[0:4])
    start[3] *= 7;
#pragma omp task depend(inout : omp_all_memory)
    total = second->value + plain + block[3];
  }
  printf("%d %d %d %d\n", cells[1].value, plain, block[3], total);
  return 0;
}
