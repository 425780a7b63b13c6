// Found by layers fuzz. reduction: scan inclusive
#include <stdio.h>
int main(void) {
  int terms[] = {6, 4, 2};
  int r = 1;
  int prefix[3];
#pragma omp parallel for reduction(inscan, +: r)
  for (int i = 0; i < 3; i++) {
    r = r + terms[i];
#pragma omp scan inclusive(r)
    prefix[i] = r;
  }
  printf("%d %d %d\n", r, prefix[0], prefix[2]);
  return 0;
}
