// Outlining a region doesn't change what __func__ says in it.
#include <stdio.h>

static void worker(void) {
#pragma omp parallel num_threads(2)
#pragma omp single
  printf("in %s\n", __func__);
}

int main(void) {
  worker();
  return 0;
}
