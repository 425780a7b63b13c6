// The exit status and stderr are part of the answer.
#include <stdio.h>

int main(void) {
  int odd = 0;
#pragma omp parallel for reduction(+ : odd)
  for (int i = 0; i < 7; i++) odd += i % 2;
  printf("counted\n");
  fprintf(stderr, "%d are odd\n", odd);
  return odd;
}
