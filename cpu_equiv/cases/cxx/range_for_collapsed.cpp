// Two range-based loops may be collapsed.
// layers: openmp = 5.0
#include <stdio.h>

int main() {
  const int rows[] = {1, 10, 100}, columns[] = {2, 3, 5, 7};
  int sum = 0;
#pragma omp parallel for collapse(2) reduction(+ : sum)
  for (int row : rows)
    for (int column : columns) sum += row * column;
  printf("%d\n", sum);
}
