#include <math.h>
#include <omp.h>
#include <stdio.h>
void work(void) {
#pragma omp parallel num_threads(omp_get_num_procs())
  printf("%f\n", sqrt(omp_get_thread_num()));
}
