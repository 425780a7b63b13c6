// 64-bit counters keep their high bits, under static and dynamic schedules alike.
#include <limits.h>
#include <stdint.h>
#include <stdio.h>

int main(void) {
  unsigned long long count = 0, sum = 0;
  long far = 1L << 40;
#pragma omp parallel for reduction(+ : count, sum)
  for (long i = -far; i <= far; i += far / 4 + 1) count++, sum += i;
  printf("long: %llu %llx\n", count, sum);
#pragma omp parallel for reduction(+ : count, sum) schedule(dynamic, 2)
  for (unsigned long long i = ULLONG_MAX - 40; i < ULLONG_MAX - 5; i += 3) count++, sum += i;
  printf("top: %llu %llx\n", count, sum);
#pragma omp parallel for reduction(+ : count, sum) schedule(static, 2)
  for (size_t i = (1UL << 63) + 9; i > (1UL << 63) - 9; i -= 2) count++, sum += i;
  printf("across the sign bit: %llu %llx\n", count, sum);
#pragma omp parallel for reduction(+ : count, sum) schedule(guided, 2)
  for (int64_t i = far + 10; i > far; i--) count++, sum += i;
  printf("down: %llu %llx\n", count, sum);
  return 0;
}
