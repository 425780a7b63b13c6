// A firstprivate copy of a polymorphic object has a working table of virtual functions.
#include <stdio.h>

struct Shape {
  virtual int area() const { return 0; }
};
struct Square : virtual Shape {
  int side = 3;
  int area() const override { return side * side; }
};

static int measure(const Shape &shape) { return shape.area(); }

int main() {
  Square square;
  int sum = 0;
#pragma omp parallel num_threads(2) firstprivate(square) reduction(+ : sum)
  {
    square.side++;
    sum += measure(square);
  }
  printf("%d %d\n", sum, measure(square));
}
