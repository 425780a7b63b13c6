// A declared reduction may take an operator's name for a class.
#include <stdio.h>

struct Vector {
  long x = 0, y = 0;
  Vector &operator+=(const Vector &other) {
    x += other.x, y += other.y;
    return *this;
  }
};
#pragma omp declare reduction(+ : Vector : omp_out += omp_in)

int main() {
  Vector sum{1000, 2000};
#pragma omp parallel for reduction(+ : sum)
  for (int i = 0; i < 25; i++) sum += Vector{i, -2 * i};
  printf("%ld %ld\n", sum.x, sum.y);
}
