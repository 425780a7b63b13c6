#include "clear.h"
void work(int *a) {
#pragma omp task
  clear(a, 8);
}
