// A task captures private variables when it is created, and shares those that its team shares.
#include <stdio.h>
#include <unistd.h>

struct pair { int a, b; };
static int global = 1;

int main(void) {
  int shared_by_team = 0, out[4] = {0}, gate = 0;
#pragma omp parallel num_threads(2)
#pragma omp single
  {
    int local = 10, array[2] = {1, 2}, result = 0, scratch = 5;
    struct pair pair = {3, 4};
#pragma omp task depend(out : gate)
    usleep(2000);
#pragma omp task depend(in : gate) shared(result) private(scratch)
    {
      scratch = 1000;
      result = local + array[1] + pair.b + scratch;
      local = array[0] = pair.a = -1;
      shared_by_team = global = 7;
    }
    local = 20, array[1] = 200, pair.b = 400;
#pragma omp taskwait
    printf("result=%d local=%d %d %d scratch=%d\n", result, local, array[0], pair.a, scratch);
    for (int i = 0; i < 4; i++) {
#pragma omp task firstprivate(global)
      out[i] = i + global++;
    }
  }
  printf("shared=%d global=%d out=%d %d %d %d\n", shared_by_team, global, out[0], out[1], out[2], out[3]);
  return 0;
}
