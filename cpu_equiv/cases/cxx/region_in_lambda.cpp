// A region inside a generic lambda uses what the lambda captured.
#include <stdio.h>

int main() {
  int cells[12] = {}, offset = 5;
  auto fill = [&cells, offset](auto step) {
    decltype(step) sum = 0;
#pragma omp parallel for reduction(+ : sum)
    for (int i = 0; i < 12; i++) {
      cells[i] += offset;
      sum += i * step;
    }
    return sum;
  };
  offset = 1000;
  int whole = fill(2);
  double real = fill(0.25);
  printf("%d %g %d\n", whole, real, cells[11]);
}
