#include "seed.h"
void work(void) {
#pragma omp parallel copyin(seed)
  seed++;
}
