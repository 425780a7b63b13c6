// Found by layers fuzz. reduction: construct simd, item section
#include <stdio.h>
int main(void) {
  int terms[] = {6, 4, 2};
  int r[] = {1, 1, 1, 1};
#pragma omp simd reduction(+: r[1:2])
  for (int i = 0; i < 3; i++) {
    r[1 + i % 2] = r[1 + i % 2] + terms[i];
  }
  printf("%d %d %d %d\n", r[0], r[1], r[2], r[3]);
  return 0;
}
