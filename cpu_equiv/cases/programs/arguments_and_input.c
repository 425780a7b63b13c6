// Arguments and standard input reach the program, and its parameters can be shared.
// layers: args = 3 "two words"
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv) {
  int values[16], count = 0, sum = 0;
  while (count < 16 && scanf("%d", &values[count]) == 1) count++;
#pragma omp parallel for reduction(+ : sum)
  for (int i = 0; i < count; i++) sum += atoi(argv[1]) * values[i] + argc;
  printf("%s: %d values, sum %d\n", argv[2], count, sum);
  return 0;
}
