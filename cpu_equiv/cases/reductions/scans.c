// An inclusive scan counts its own iteration, and an exclusive one doesn't.
#include <stdio.h>

int main(void) {
  int through[10], before[10], sum = 0, product = 1;
#pragma omp parallel for reduction(inscan, + : sum) num_threads(3)
  for (int i = 0; i < 10; i++) {
    sum += i * i;
#pragma omp scan inclusive(sum)
    through[i] = sum;
  }
#pragma omp parallel for reduction(inscan, * : product) num_threads(3)
  for (int i = 0; i < 10; i++) {
    before[i] = product;
#pragma omp scan exclusive(product)
    product *= i + 2;
  }
  for (int i = 0; i < 10; i++) printf("%d/%d%c", through[i], before[i], i < 9 ? ' ' : '\n');
  return 0;
}
