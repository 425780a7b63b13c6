// Wide enums, bit-fields, limits and library calls mean the same in a kernel as on the host.
#include <float.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>

enum low { LOWEST = INT_MIN, HIGHEST = INT_MAX };
enum below { BELOW = INT_MIN - 1L };
enum above { MINUS = -1, ABOVE = INT_MAX + 1L };
enum flags { NONE, ALL = UINT_MAX };
enum wide { WIDE = UINT_MAX + 1L };
struct bits { unsigned low : 3, : 2, high : 4; int sign : 2; struct { char inner : 7; } rest; };
struct node { struct node *next; enum low level; enum flags flags; enum wide wide; };

#pragma omp declare target
static long twice(long n) { return 2 * n; }
static long apply(long (*function)(long), long n) { return function(n); }
#pragma omp end declare target

int main(void) {
  long out[10];
  struct bits bits = {5, 9, -1, {33}};
  struct node node = {0, LOWEST, ALL, WIDE};
#pragma omp target map(from : out) map(bits, node)
  {
    out[0] = sizeof(enum low) + 10 * sizeof(enum below) + 100 * sizeof(enum above);
    out[1] = sizeof(enum flags) + 10 * sizeof(enum wide) + 100 * _Alignof(struct node);
    out[2] = (node.level < 0) + 2 * (node.flags > 0) + 4 * (node.wide == WIDE);
    out[3] = bits.low + 10 * bits.high + 1000 * bits.sign + bits.rest.inner;
    bits.high += 8;
    out[4] = ilogb(DBL_MAX) + ilogb(DBL_EPSILON) + ilogbf(FLT_MIN) + (int)12.5L;
    out[5] = sizeof(sqrt(4.0f)) + 10 * pow(bits.low, 2);
    out[6] = apply(twice, 4) + (*twice)(100);
    void *self = &node;
    char *bytes = self;
    out[7] = (self == &node) + 2 * (node.next == 0) + 4 * (bytes < (char *)&node.wide);
    int a = 7, b = 3;
    out[8] = a - (b - 1) + 10 * (a / (b * 2)) + 100 * ((a + b) % 4) - -a + ((a & 1) == 1);
    out[9] = ({ int c = a; c++; (short)(c << 13); }) + sizeof({ a++; b++; 'x' * 1.0; });
    printf("from the kernel: %d %s\n", a, "and" " back");
  }
  for (int i = 0; i < 10; i++) printf("%ld ", out[i]);
  printf("%u\n", bits.high);
  return 0;
}
