// Declared variables live on the device between regions, and declared functions can use them.
#include <omp.h>
#include <stdio.h>

#pragma omp declare target
int calls = 100;
static const int weights[3] = {2, 3, 5};
static int weigh(int i) { return calls++, weights[i]; }
#pragma omp end declare target

double scale = 1.5;
#pragma omp declare target(scale)

int main(void) {
  int shared = omp_get_num_devices() == 0;
  double sum = 0;
  for (int round = 0; round < 2; round++) {
#pragma omp target map(tofrom : sum)
    for (int i = 0; i < 3; i++) sum += scale * weigh(i);
    scale = 10;
#pragma omp target update to(scale)
  }
  printf("sum=%g, the host's is untouched: %d\n", sum, shared || calls == 100);
#pragma omp target update from(calls)
  printf("calls=%d\n", calls);
  printf("on the host: %d\n", weigh(2));
  return 0;
}
