// In an orphaned task, an argument passed by reference is firstprivate.
#include <stdio.h>

static void spawn(int &value, int *seen) {
#pragma omp task
  *seen = ++value;
#pragma omp taskwait
}

int main() {
  int value = 4, seen = 0;
#pragma omp parallel
#pragma omp single
  spawn(value, &seen);
  printf("value=%d seen=%d\n", value, seen);
}
