// A thread_local variable is threadprivate without a directive.
#include <omp.h>
#include <stdio.h>

thread_local int own = 5;

int main() {
  int sum = 0;
  own = 100;
#pragma omp parallel num_threads(3) reduction(+ : sum)
  {
    own += omp_get_thread_num();
#pragma omp barrier
    sum += own;
  }
  printf("%d\n", sum);
}
