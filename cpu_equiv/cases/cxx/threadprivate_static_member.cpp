// A static data member can be threadprivate, and copyin fills each thread's copy.
#include <omp.h>
#include <stdio.h>

struct Counter {
  static int count;
#pragma omp threadprivate(count)
};
int Counter::count = 1;

int main() {
  int sum = 0;
  Counter::count = 50;
#pragma omp parallel num_threads(3) copyin(Counter::count) reduction(+ : sum)
  {
    Counter::count += omp_get_thread_num();
#pragma omp barrier
    sum += Counter::count;
  }
  printf("sum=%d own=%d\n", sum, Counter::count);
}
