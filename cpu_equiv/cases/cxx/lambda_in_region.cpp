// A lambda inside a region captures the thread's private copy, not the original.
#include <omp.h>
#include <stdio.h>

int main() {
  int own = 10, sum = 0;
#pragma omp parallel num_threads(3) firstprivate(own) reduction(+ : sum)
  {
    auto by_value = [own] { return own; };
    auto by_reference = [&] { own += omp_get_thread_num(); };
    by_reference();
    sum += 100 * by_value() + own;
  }
  printf("sum=%d own=%d\n", sum, own);
}
