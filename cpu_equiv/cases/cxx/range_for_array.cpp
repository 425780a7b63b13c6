// A range-based for is a canonical loop, by value or by reference.
// layers: openmp = 5.0
#include <stdio.h>

int main() {
  int cells[9] = {1, 2, 3, 4, 5, 6, 7, 8, 9}, sum = 0;
#pragma omp parallel for
  for (int &cell : cells) cell *= cell;
#pragma omp parallel for reduction(+ : sum) schedule(dynamic, 2)
  for (auto cell : cells) sum += cell++;
  printf("%d %d\n", sum, cells[8]);
}
