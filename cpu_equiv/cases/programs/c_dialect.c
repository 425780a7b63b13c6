// Old-style definitions and the common extensions of C survive in and around regions.
#include <stddef.h>
#include <stdio.h>

#include <stdarg.h>
struct packet { int length; union { short half; char bytes[2]; }; } __attribute__((packed));
_Static_assert(sizeof(struct packet) == 6, "packed");

static int add_all(int count, ...) {
  va_list rest;
  int sum = 0;
  va_start(rest, count);
  while (count--) sum += va_arg(rest, int);
  va_end(rest);
  return sum;
}

static int scale(values, count)
int *values, count;
{
  register int factor = 3;
#pragma omp parallel for firstprivate(factor)
  for (int i = 0; i < count; i++) values[i] *= factor;
  return count;
}

int main(void) {
  int values[] = {[0 ... 2] = 2, 5}, total = 0;
  __typeof__(values[0] + 1L) wide = scale(values, 4);
  struct packet packet = {.length = 1, .half = 0x0202};
#pragma omp parallel for reduction(+ : total) firstprivate(packet)
  for (int i = 0; i < 4; i++) {
    __auto_type copy = values[i];
    total += ({ int twice = 2 * copy; twice + packet.bytes[1]; }) + _Generic(wide, long: 100, default: 0);
    total += add_all(2, i, (int)offsetof(struct packet, half)) + (wide ?: 9);
  }
  printf("total=%d\n", total);
  return 0;
}
