// A pointer counter steps by elements, in either direction.
#include <stdio.h>

struct item { int key; char padding[9]; };

int main(void) {
  double values[10] = {0}, *cursor;
  struct item items[7] = {{0}};
#pragma omp parallel for
  for (double *p = values + 1; p < values + 9; p++) *p += p - values;
#pragma omp parallel for schedule(monotonic : dynamic, 2) lastprivate(cursor)
  for (cursor = &values[9]; cursor >= values + 3; cursor -= 3) *cursor += 100;
#pragma omp parallel for schedule(static, 1)
  for (struct item *p = items; p <= items + 4; p = p + 2) p->key += 1 + (p - items);
#pragma omp parallel for
  for (struct item *p = items + 5; p != items + 7; ++p) p->key -= 1;
  for (int i = 0; i < 10; i++) printf("%g ", values[i]);
  printf("cursor=%d\n", (int)(cursor - values));
  for (int i = 0; i < 7; i++) printf("%d%c", items[i].key, i < 6 ? ' ' : '\n');
  return 0;
}
