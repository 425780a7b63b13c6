// A construct is one statement, wherever C allows one.
#include <stdio.h>

int main(void) {
  int trace = 0;
  for (int round = 0; round < 3; round++) {
    if (round == 0)
#pragma omp parallel num_threads(2)
#pragma omp atomic
      trace += 1;
    else if (round == 1)
#pragma omp critical
      trace += 10;
    else
#pragma omp parallel for reduction(+ : trace)
      for (int i = 0; i < 3; i++) trace += 100;
    switch (round) {
    case 1:
#pragma omp parallel num_threads(2)
#pragma omp master
      if (trace < 0) trace = 0;
      else trace += 1000;
      break;
    default:
      do
#pragma omp single
        trace += 10000;
      while (0);
    }
  }
  printf("trace=%d\n", trace);
  return 0;
}
