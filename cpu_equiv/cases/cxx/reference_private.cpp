// Privatising a reference makes a new object, and leaves the one referred to alone.
#include <omp.h>
#include <stdio.h>

static int add_up(int &first, int &blank) {
  int sum = 0;
#pragma omp parallel num_threads(3) firstprivate(first) private(blank) reduction(+ : sum)
  {
    blank = omp_get_thread_num();
    first += blank;
#pragma omp barrier
    sum += first + blank;
  }
  return sum;
}

int main() {
  int a = 10, b = 20, sum = add_up(a, b);
  printf("sum=%d a=%d b=%d\n", sum, a, b);
}
