// A call goes to the variant whose selector matches the constructs around it.
#include <stdio.h>

static int in_parallel(int x) { return x + 100; }
static int in_loop(int x) { return x + 2000; }
static int on_gpu(int x) { return x + 30000; }

#pragma omp declare variant(in_parallel) match(construct = {parallel})
#pragma omp declare variant(in_loop) match(construct = {parallel, for})
#pragma omp declare variant(on_gpu) match(device = {kind(gpu)})
static int base(int x) { return x; }

int main(void) {
  int results[3] = {base(1)};
#pragma omp parallel num_threads(1)
  results[1] = base(2);
#pragma omp parallel for
  for (int i = 2; i < 3; i++) results[i] = base(3);
  printf("%d %d %d\n", results[0], results[1], results[2]);
  return 0;
}
