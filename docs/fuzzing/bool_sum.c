// Found by layers fuzz. reduction: type _Bool
#include <stdio.h>
int main(void) {
  _Bool terms[] = {0, 1, 1};
  _Bool r = 0;
#pragma omp parallel for reduction(+: r)
  for (int i = 0; i < 3; i++) {
    r = r + terms[i];
  }
  printf("%d\n", *(char *)&r);
  return 0;
}
