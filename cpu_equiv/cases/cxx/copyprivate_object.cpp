// copyprivate assigns an object that owns memory, so that no two threads share that memory.
#include <stdio.h>

struct Owner {
  int *cell = new int(0);
  Owner() = default;
  Owner(const Owner &) = delete;
  Owner &operator=(const Owner &other) {
    *cell = *other.cell;
    return *this;
  }
  ~Owner() { delete cell; }
};

int main() {
  int sum = 0;
#pragma omp parallel num_threads(3) reduction(+ : sum)
  {
    Owner owner;
#pragma omp single copyprivate(owner)
    *owner.cell = 40;
    sum += ++*owner.cell;
  }
  printf("%d\n", sum);
}
