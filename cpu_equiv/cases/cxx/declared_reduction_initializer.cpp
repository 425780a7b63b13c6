// An initializer may construct the copy from the original. Every copy is destroyed.
#include "tracked.h"
#include <stdio.h>

#pragma omp declare reduction(least : Tracked : omp_out.value = omp_in.value < omp_out.value ? omp_in.value : omp_out.value) \
    initializer(omp_priv(omp_orig))

int main() {
  Tracked least(500);
#pragma omp parallel for reduction(least : least)
  for (int i = 0; i < 30; i++) {
    int value = 40 + (i * 7 + 3) % 30;
    if (value < least.value) least.value = value;
  }
  printf("least=%d alive=%d\n", least.value, alive);
}
