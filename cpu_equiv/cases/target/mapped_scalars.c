// A scalar that is mapped from the device comes back, so it can't travel as a literal.
#include <stdio.h>

int main(void) {
  int out = 0, both = 5;
  char small = 1;
  double real = 0.5;
#pragma omp target map(from : out) map(tofrom : both, small, real)
  out = both++ * 2, small += 2, real *= 3;
  printf("%d %d %d %g\n", out, both, small, real);
#pragma omp target data map(tofrom : both)
  {
#pragma omp target map(tofrom : both)
    both += 10;
#pragma omp target map(tofrom : both) map(from : out)
    out = both *= 2;
  }
  printf("%d %d\n", out, both);
  return 0;
}
