// A sequence of attributes nests its directives in order.
// layers: openmp = 5.1
#include <omp.h>
#include <stdio.h>

int main() {
  int owners[6] = {};
  [[omp::sequence(directive(parallel num_threads(3)), directive(for schedule(static, 2)))]]
  for (int i = 0; i < 6; i++) owners[i] = omp_get_thread_num();
  for (int owner : owners) printf("%d\n", owner);
}
