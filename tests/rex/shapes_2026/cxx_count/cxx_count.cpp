#include <stdio.h>

struct Counter {
  int value = 0;
  void add(int step) { value += step; }
};

int main() {
  Counter counter;
#pragma omp parallel
#pragma omp critical
  counter.add(2);
  printf("%d\n", counter.value);
}
