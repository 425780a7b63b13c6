// A task's copies are whole and aligned, and outlive the function that created it.
#include <stdio.h>
#include <unistd.h>

static double results[3];

static void spawn(int slot, int length) {
  char tag = 'a' + slot;
  long double weight = slot + 0.5L;
  short fixed[5] = {1, 2, 3, 4, slot};
#pragma omp task
  usleep(500), results[slot] = tag + weight + fixed[4] + length;
}

static int sum_shared(int length) {
  int values[length], sum = 0;
#pragma omp task shared(values)
  for (int i = 0; i < length; i++) values[i] = i + sizeof values;
#pragma omp taskwait
  for (int i = 0; i < length; i++) sum += values[i];
  return sum;
}

int main(void) {
#pragma omp parallel num_threads(2)
#pragma omp single
  {
    for (int slot = 0; slot < 3; slot++) spawn(slot, 10 * slot);
    printf("sum=%d\n", sum_shared(5));
  }
  printf("%g %g %g\n", results[0], results[1], results[2]);
  return 0;
}
