// Dependences name elements and sections by address, and also hold back undeferred work.
#include <stdio.h>
#include <unistd.h>

int main(void) {
  int data[8] = {0}, *pointer = data, total = 0, exclusive = 0;
#pragma omp parallel num_threads(3)
#pragma omp single
  {
    for (int block = 0; block < 8; block += 4) {
#pragma omp task depend(out : data[block : 4])
      {
        usleep(2000 - 250 * block);
        for (int i = block; i < block + 4; i++) data[i] = i + 1;
      }
    }
#pragma omp task depend(in : pointer[0 : 4], pointer[4 : 4]) depend(out : total)
    for (int i = 0; i < 8; i++) usleep(200), total += pointer[i];
#pragma omp task depend(inout : total) if (0)
    total *= 2;
    printf("undeferred: %d\n", total);
    for (int i = 0; i < 3; i++) {
#pragma omp task depend(mutexinoutset : exclusive)
      {
        int before = exclusive;
        usleep(500);
        exclusive = before + 1;
      }
    }
#pragma omp taskwait depend(in : exclusive)
    printf("exclusive: %d\n", exclusive);
  }
  return 0;
}
