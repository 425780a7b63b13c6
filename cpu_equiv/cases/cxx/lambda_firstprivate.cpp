// A mutable closure is copied with its state.
#include <stdio.h>

int main() {
  auto next = [count = 0]() mutable { return ++count; };
  next();
  int sum = 0;
#pragma omp parallel num_threads(3) firstprivate(next) reduction(+ : sum)
  {
    next();
    sum += next();
  }
  printf("sum=%d next=%d\n", sum, next());
}
