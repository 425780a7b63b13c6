// Scalars of every type arrive by value with their bits intact.
#include <stdio.h>

enum mode { SLOW = -2, FAST = 3 };

int main(void) {
  char letter = 'x';
  signed char tiny = -5;
  unsigned short half = 65000;
  int negative = -123456;
  unsigned big = 4000000000u;
  long wide = -(1L << 50);
  float single = 1.25f;
  double precise = 1e-200;
  _Bool flag = 1;
  enum mode mode = SLOW;
  const int constant = 77;
  long whole[9];
  double real[2];
#pragma omp target map(from : whole, real) map(to : negative, precise) firstprivate(single)
  {
    whole[0] = letter, whole[1] = tiny, whole[2] = half, whole[3] = negative, whole[4] = big;
    whole[5] = wide, whole[6] = flag, whole[7] = mode, whole[8] = constant + sizeof half;
    real[0] = single, real[1] = precise;
  }
  for (int i = 0; i < 9; i++) printf("%ld ", whole[i]);
  printf("%g %g\n", real[0], real[1]);
  return 0;
}
