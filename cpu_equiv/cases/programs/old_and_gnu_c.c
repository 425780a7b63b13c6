// Implicit int, labels as values, assembly and complex numbers survive in and around regions.
// layers: flags = -std=gnu89
#include <stdarg.h>
#include <stddef.h>
#include <stdio.h>

struct table { int count; struct { short low, high; } ranges[4]; };
static calls;

triple(n) { return 3 * n; }

static int add_all(int count, ...) {
  int sum = 0;
  va_list rest;
  va_start(rest, count);
#pragma omp parallel num_threads(2)
#pragma omp single
  while (count--) sum += __builtin_va_arg(rest, int);
  va_end(rest);
  return sum;
}

int main(void) {
  int i, total = 0, opaque = 6, index = 2;
  double _Complex z = 1.0 + 2.0i;
  __typeof__(__real__ z) part = 0.5;
#pragma omp parallel for reduction(+ : total, z, calls) firstprivate(opaque, part)
  for (i = 0; i < 8; i++) {
    __label__ odd, done;
    _Static_assert(sizeof part == sizeof(double), "the real part is a double");
    __asm__ volatile("" : "+r"(opaque) : "r"(index));
    switch (i) {
    case 0 ... 2: total += opaque; break;
    default: total += triple(i) * __builtin_types_compatible_p(__typeof__(total), int);
    }
    if (i % 2) goto odd;
    total += offsetof(struct table, ranges[index].high);
    goto done;
  odd:
    z += part;
  done:
    calls++;
  }
#pragma omp parallel num_threads(2)
#pragma omp single
  {
    void *next = index ? &&add : &&skip;
    goto *next;
  add:
    total += 1000;
  skip:;
  }
  printf("%d %d %g %g %d\n", total, calls, __real__ z, __imag__ z, add_all(3, 1, 20, 300));
  return 0;
}
