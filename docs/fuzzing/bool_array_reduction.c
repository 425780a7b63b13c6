// Found by layers fuzz. reduction: type _Bool, item array
#include <stdio.h>
int main(void) {
  _Bool terms[] = {0, 0, 0};
  _Bool r[] = {0, 0, 0, 0};
#pragma omp parallel for reduction(+: r)
  for (int i = 0; i < 3; i++) {
    r[0 + i % 4] = r[0 + i % 4] + terms[i];
  }
  printf("%d %d %d %d\n", *(char *)&r[0], *(char *)&r[1], *(char *)&r[2], *(char *)&r[3]);
  return 0;
}
