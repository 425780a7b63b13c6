// Unsigned counters reach their bounds by `!=`, and steps of other types are converted as in C.
#include <stdio.h>

int main(void) {
  unsigned long sums[5] = {0};
  unsigned first = 3, last = 11, two = 2;
  signed char down = -3;
#pragma omp parallel num_threads(3) reduction(+ : sums)
  {
#pragma omp for
    for (unsigned i = first; i != last; i++) sums[0] += i * i;
#pragma omp for schedule(dynamic, 2)
    for (unsigned long i = last; i != first; i--) sums[1] += i * i;
#pragma omp for
    for (unsigned i = 20; i > first; i -= two) sums[2] += i * i;
#pragma omp for
    for (long i = 20; i >= -4; i += down) sums[3] += i * i;
#pragma omp for
    for (unsigned short i = 65500; 65530 > i; i = 7u + i) sums[4] += i;
  }
  for (int i = 0; i < 5; i++) printf("%lu%c", sums[i], i < 4 ? ' ' : '\n');
  return 0;
}
