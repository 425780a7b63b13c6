// Counters of 8 and 16 bits, with values beyond the range of the other signedness.
#include <stdio.h>

int main(void) {
  long count = 0, sum = 0;
#pragma omp parallel for reduction(+ : count, sum)
  for (signed char i = -60; i < 60; i++) count++, sum += i * i + i;
  printf("signed char: %ld %ld\n", count, sum);
#pragma omp parallel for reduction(+ : count, sum) schedule(static, 3)
  for (unsigned char i = 3; i <= 250; i += 5) count++, sum += i;
  printf("unsigned char: %ld %ld\n", count, sum);
#pragma omp parallel for reduction(+ : count, sum) schedule(dynamic, 5)
  for (short i = 15000; i > -15000; i -= 700) count++, sum += i;
  printf("short: %ld %ld\n", count, sum);
#pragma omp parallel for reduction(+ : count, sum) schedule(guided)
  for (unsigned short i = 100; i < 64000; i += 900) count++, sum += i;
  printf("unsigned short: %ld %ld\n", count, sum);
  return 0;
}
