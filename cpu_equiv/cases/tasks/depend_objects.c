// Dependences may come from an iterator, or from a depend object that is later updated.
#include <omp.h>
#include <stdio.h>
#include <unistd.h>

int main(void) {
  int cells[4] = {0}, total = 0, seen = 0;
  omp_depend_t object;
#pragma omp parallel num_threads(3)
#pragma omp single
  {
    for (int i = 0; i < 4; i++) {
#pragma omp task depend(out : cells[i])
      usleep(i == 3 ? 3000 : 0), cells[i] = i + 1;
    }
#pragma omp depobj(object) depend(out : total)
#pragma omp task depend(iterator(k = 1 : 4 : 2), in : cells[k]) depend(depobj : object)
    seen = cells[1] + 10 * cells[3], usleep(1000), total = 7;
#pragma omp depobj(object) update(inout)
#pragma omp task depend(depobj : object)
    total *= 2;
#pragma omp taskwait
#pragma omp depobj(object) destroy
  }
  printf("seen=%d total=%d\n", seen, total);
  return 0;
}
