// layers: format = 1
// layers: sources = ../lib/twice.c
// layers: threads = 2
// layers: args = 3
#include <stdio.h>
#include <stdlib.h>
#include "size.h"

int twice(int x);

int main(int argc, char **argv) {
  int start = 0, sum = 0;
  if (scanf("%d", &start) != 1) return 1;
#pragma omp parallel for reduction(+: sum) schedule(static, 2)
  for (int i = 0; i < SIZE; i++) {
    sum += twice(i);
  }
  printf("%.2f\n", start + sum + atoi(argv[1]) + 0.01);
  return 0;
}
