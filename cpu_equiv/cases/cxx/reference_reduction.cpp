// A reduction, a lastprivate and a linear item may each be a reference.
#include <stdio.h>

static void run(long &sum, int &last, int &position) {
#pragma omp parallel for reduction(+ : sum) lastprivate(last) linear(position : 2)
  for (int i = 0; i < 30; i++) {
    sum += position;
    last = i;
    position += 2;
  }
}

int main() {
  long sum = 1000;
  int last = -1, position = 3;
  run(sum, last, position);
  printf("sum=%ld last=%d position=%d\n", sum, last, position);
}
