// A closure that captures by value goes to the device through a template.
// layers: openmp = 5.0
#include <stdio.h>

template <class Function> long add_up(int count, Function function) {
  long sum = 0;
#pragma omp target teams distribute parallel for reduction(+ : sum) map(tofrom : sum)
  for (int i = 0; i < count; i++) sum += function(i);
  return sum;
}

int main() {
  int slope = 3;
  long offset = 100;
  printf("%ld\n", add_up(10, [slope, offset](int i) { return slope * i + offset; }));
}
