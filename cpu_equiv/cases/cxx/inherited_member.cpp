// A name in a region finds the member of a base class before the global of that name.
#include <stdio.h>

int scale = 1000;

struct Padding {
  double unused = 0;
};
struct Base {
  int scale = 3;
};
struct Derived : Padding, Base {
  int run() {
    int sum = 0;
#pragma omp parallel for firstprivate(scale) reduction(+ : sum)
    for (int i = 0; i < 10; i++) sum += scale * i;
    return sum + ::scale;
  }
};

int main() { printf("%d\n", Derived().run()); }
