// A region may use a function's parameter pack.
// layers: flags = -std=c++17
#include <stdio.h>

template <class... Terms> long repeat(Terms... terms) {
  long sum = 0;
#pragma omp parallel for reduction(+ : sum)
  for (int i = 0; i < 5; i++) sum += i * (terms + ... + 0);
  return sum;
}

int main() { printf("%ld %ld %ld\n", repeat(), repeat(2), repeat(1, 10L, 'a')); }
