// Found by layers fuzz. reduction: construct taskloop, type double, operator &&
#include <stdio.h>
int main(void) {
  double terms[] = {6.0, 4.0, 2.0};
  double r = 1.0;
#pragma omp parallel
#pragma omp single
#pragma omp taskloop reduction(&&: r)
  for (int i = 0; i < 3; i++) {
    r = r && terms[i];
  }
  printf("%.17g\n", r);
  return 0;
}
