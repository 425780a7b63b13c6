// With nowait a thread moves on, so it can release one that is still inside the construct.
#include <stdio.h>
#include <unistd.h>

static int signals[3];

static int await(int which) {
  int value = 0;
  for (int tries = 0; !value && tries < 20000; tries++) {
    usleep(100);
#pragma omp atomic read
    value = signals[which];
  }
  return value;
}

static void release(int which) {
#pragma omp atomic write
  signals[which] = 1;
}

int main(void) {
  int passed[3] = {0};
#pragma omp parallel num_threads(2)
  {
#pragma omp for nowait schedule(static)
    for (int i = 0; i < 2; i++)
      if (i == 0) passed[0] = await(0);
    release(0);
#pragma omp single nowait
    passed[1] = await(1);
    release(1);
#pragma omp sections nowait
    { passed[2] = await(2); }
    release(2);
  }
  printf("for=%d single=%d sections=%d\n", passed[0], passed[1], passed[2]);
  return 0;
}
