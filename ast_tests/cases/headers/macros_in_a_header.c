#include "tuning.h"
#include "tuning.h"
void work(int *a) {
#pragma omp parallel num_threads(THREADS)
  {
    CRITICAL
    a[0]++;
  }
}
