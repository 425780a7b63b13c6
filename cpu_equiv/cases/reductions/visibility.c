// Every thread sees the result after the loop, and reductions nest inside one region.
#include <omp.h>
#include <stdio.h>
#include <unistd.h>

int main(void) {
  int inner = 1, outer = 1000, early = 0, seen[3];
#pragma omp parallel num_threads(3) reduction(+ : outer)
  {
#pragma omp for reduction(+ : inner) schedule(static, 1)
    for (int i = 0; i < 3; i++) {
      if (i == 2) usleep(2000);
      inner += 10 << i;
    }
    seen[omp_get_thread_num()] = inner;
    outer += inner;
#pragma omp for reduction(+ : early) nowait
    for (int i = 0; i < 10; i++) early += i;
  }
  printf("seen=%d %d %d outer=%d early=%d\n", seen[0], seen[1], seen[2], outer, early);
  return 0;
}
