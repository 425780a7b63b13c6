// With the `task` modifier, tasks join the reduction of a parallel or worksharing construct.
#include <stdio.h>

int main(void) {
  int sum = 5, product = 2, tops[3] = {0, 1, 2};
#pragma omp parallel reduction(task, + : sum) num_threads(3)
  {
    sum += 100;
#pragma omp single
    for (int i = 1; i <= 4; i++) {
#pragma omp task in_reduction(+ : sum)
      sum += i;
    }
  }
#pragma omp parallel num_threads(3)
#pragma omp for reduction(task, * : product) reduction(max : tops[1:])
  for (int i = 1; i <= 4; i++) {
    if (i > tops[1 + i % 2]) tops[1 + i % 2] = i;
#pragma omp task in_reduction(* : product)
    product *= i + 1;
  }
  printf("%d %d %d %d %d\n", sum, product, tops[0], tops[1], tops[2]);
  return 0;
}
