// Tasks contribute to a reduction through a taskloop or a taskgroup.
#include <stdio.h>

int main(void) {
  long sum = 5, product = 2;
  int peak = -100;
#pragma omp parallel num_threads(3)
#pragma omp single
  {
#pragma omp taskloop reduction(+ : sum) reduction(max : peak) grainsize(3)
    for (int i = 1; i <= 20; i++) {
      sum += i;
      if (-i > peak) peak = -i;
    }
    printf("taskloop: %ld %d\n", sum, peak);
#pragma omp taskgroup task_reduction(* : product)
    for (int i = 1; i <= 5; i++) {
#pragma omp task in_reduction(* : product)
      product *= i;
    }
    printf("taskgroup: %ld\n", product);
  }
  return 0;
}
