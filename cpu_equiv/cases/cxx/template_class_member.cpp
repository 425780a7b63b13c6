// A member of a class template, and one of its dependent base, serve in a region.
#include <stdio.h>

template <class T> struct Storage {
  T cells[8] = {1, 2, 3, 4, 5, 6, 7, 8};
};

template <class T> struct Summer : Storage<T> {
  T total = 100;
  T run() {
#pragma omp parallel for reduction(+ : total)
    for (int i = 0; i < 8; i++) total += this->cells[i] / 2;
    return total;
  }
};

int main() { printf("%d %g\n", Summer<int>().run(), Summer<double>().run()); }
