// Macros that differ between the preprocessor's headers and the back end's, and hidden type names.
#include <stdatomic.h>
#include <stdio.h>
#include <tgmath.h>
#define LAST (4 - 1)
typedef struct node { long value; } node;
int main(void) {
  atomic_int hits[4] = {0};
  float side = 9, roots = 0;
  node first = {5}, *node = &first;
  struct node { char value; } small = {1};
#pragma omp parallel num_threads(3) reduction(+ : roots) firstprivate(first)
  {
    atomic_fetch_add(&hits[LAST], /* side */ first.value + node->value + small.value);
    roots += sqrt(side) + sizeof first;
  }
  printf("%d %g\n", atomic_load(&hits[3]), roots);
  return 0;
}
