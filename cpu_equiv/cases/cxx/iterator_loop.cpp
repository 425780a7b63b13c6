// A random access iterator of class type may be a loop's counter.
#include "cursor.h"
#include <stdio.h>

int main() {
  int cells[20], sum = 0;
  for (int i = 0; i < 20; i++) cells[i] = i;
  Cursor cursor, end{cells + 20};
#pragma omp parallel for reduction(+ : sum)
  for (cursor = Cursor{cells + 2}; cursor < end; cursor += 3) sum += *cursor;
  printf("sum=%d\n", sum);
}
