// Metadirectives and function variants that the compiler can choose.
#include <stdio.h>
static int in_team(void) { return 10; }
static int on_gpu(void) { return 1000; }
#pragma omp declare variant(in_team) match(construct = {parallel})
#pragma omp declare variant(on_gpu) match(device = {kind(gpu)})
static int base(void) { return 1; }
int main(void) {
  int sum = base();
#pragma omp metadirective when(device = {kind(nohost)} : teams) when(user = {condition(1 < 2)} : parallel num_threads(3) reduction(+ : sum)) otherwise()
  sum += base();
#pragma omp metadirective when(construct = {parallel} : for) otherwise(nothing)
  for (int i = 0; i < 2; i++) sum += 100;
  printf("%d\n", sum);
  return 0;
}
