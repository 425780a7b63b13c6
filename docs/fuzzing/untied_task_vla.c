// Found by layers fuzz. task: body variable-length array, clause untied
#include <stdio.h>
int main(void) {
  unsigned a = 1, b = 2, c = 3;
#pragma omp parallel
#pragma omp single
  {
    unsigned ticket = 5;
#pragma omp task depend(inout: a) depend(in: b) untied
    { unsigned t[ticket]; t[4] = b + ticket; a = 3 * a + t[4]; }
#pragma omp taskwait
    printf("%u %u %u\n", a, b, c);
  }
  return 0;
}
