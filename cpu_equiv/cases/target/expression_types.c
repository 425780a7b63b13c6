// In a kernel, an expression has the type that C gives it.
#include <stdio.h>

// The size, plus 100 if the type is signed and 200 if it is floating.
#define DESCRIBE(e) (sizeof(__typeof__(e)) + 100 * ((__typeof__(e))-1 < 0) + 100 * ((__typeof__(e))0.5 > 0))

struct item { unsigned short weight; long *counts; };
static float half(int n) { return n / 2.0f; }

int main(void) {
  int out[36];
#pragma omp target map(from : out)
  {
    char c = 1;
    unsigned u = 2;
    long l = 3, row[2] = {4, 5};
    struct item item = {6, row}, *p = &item;
    int kinds[36] = {
        DESCRIBE(c + c), DESCRIBE(-c), DESCRIBE(!l), DESCRIBE(++c), DESCRIBE(c--), DESCRIBE(c = l),
        DESCRIBE(u + c), DESCRIBE(u + l), DESCRIBE(u << l), DESCRIBE(l < u), DESCRIBE(l && u),
        DESCRIBE((l, c)), DESCRIBE(c ? u : l), DESCRIBE(c ? 1.0f : l), DESCRIBE(half(1) * 2.0),
        DESCRIBE(half(1) + l), DESCRIBE(p->weight), DESCRIBE(*item.counts), DESCRIBE(1 [row]),
        DESCRIBE(row + 1 - row), DESCRIBE(*(1 + &c)), DESCRIBE(*(c ? 0 : &u)), DESCRIBE('a'),
        DESCRIBE(sizeof c), DESCRIBE(2147483647), DESCRIBE(2147483648), DESCRIBE(0x7fffffff),
        DESCRIBE(0x80000000), DESCRIBE(0xffffffff), DESCRIBE(0x100000000), DESCRIBE(4294967296u),
        DESCRIBE(0x8000000000000000), DESCRIBE(1u), DESCRIBE(1L), DESCRIBE(1ull), DESCRIBE(1e2f)};
    for (int i = 0; i < 36; i++) out[i] = kinds[i];
  }
  for (int i = 0; i < 36; i++) printf("%d%c", out[i], i % 12 < 11 ? ' ' : '\n');
  return 0;
}
