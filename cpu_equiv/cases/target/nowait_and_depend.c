// Deferred target regions respect their dependences, also on host tasks.
#include <stdio.h>
#include <unistd.h>

int main(void) {
  int value[1] = {1}, after = 0;
#pragma omp parallel num_threads(2)
#pragma omp single
  {
#pragma omp task depend(out : value)
    usleep(3000), value[0] = 2;
#pragma omp target nowait depend(inout : value) map(tofrom : value)
    value[0] *= 10;
#pragma omp task depend(inout : value)
    usleep(2000), value[0] += 3;
#pragma omp target depend(in : value) map(to : value) map(from : after)
    after = value[0];
#pragma omp taskwait
  }
  printf("value=%d after=%d\n", value[0], after);
  return 0;
}
