// A taskloop takes a range with iterators of class type.
// layers: openmp = 5.0
#include "cursor.h"
#include <stdio.h>

struct Span {
  int *first, *last;
  Cursor begin() const { return {first}; }
  Cursor end() const { return {last}; }
};

int main() {
  int cells[8] = {1, 2, 3, 4, 5, 6, 7, 8};
  Span span{cells + 1, cells + 7};
#pragma omp parallel
#pragma omp single
#pragma omp taskloop num_tasks(4)
  for (int &cell : span) cell = -cell;
  printf("%d %d %d %d\n", cells[0], cells[1], cells[6], cells[7]);
}
