// A data region ends with the section that it began with, although its bounds have changed.
#include <stdio.h>

int main(void) {
  int values[6] = {1, 2, 3, 4, 5, 6}, *pointer = values, length = 6;
  for (int round = 0; round < 2; round++)
#pragma omp target data map(tofrom : pointer[0 : length])
#pragma omp target data map(to : round)
  {
    length = 2;
#pragma omp target teams distribute parallel for
    for (int i = 0; i < 6; i++) pointer[i] *= 2;
    length = round ? 1 : 6;
  }
  printf("%d %d %d\n", values[0], values[2], values[5]);
  return 0;
}
