// An iterator may go down, and be tested with `!=`.
// layers: openmp = 5.0
#include "cursor.h"
#include <stdio.h>

int main() {
  int cells[12], sum = 0;
  for (int i = 0; i < 12; i++) cells[i] = 1 << i;
  const Cursor first{cells};
#pragma omp parallel for reduction(| : sum) schedule(guided)
  for (Cursor cursor = Cursor{cells + 10}; cursor != first; --cursor) sum |= *cursor;
  printf("%d\n", sum);
}
