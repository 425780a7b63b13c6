// A directive may be written as an attribute.
// layers: openmp = 5.1
#include <stdio.h>

int main() {
  int sum = 0, last = 0;
  [[omp::directive(parallel for reduction(+ : sum) lastprivate(last) num_threads(3))]]
  for (int i = 0; i < 15; i++) {
    sum += i;
    last = 2 * i;
  }
  printf("%d %d\n", sum, last);
}
