// A member that no clause names is mapped both ways, with its object.
// layers: openmp = 5.0
#include <stdio.h>

struct Tally {
  int count = 2, cells[3] = {1, 2, 3};
  int add(int amount) { return count += amount; }
  void run() {
#pragma omp target
    cells[1] = add(cells[2]);
  }
};

int main() {
  Tally tally;
  tally.run();
  printf("%d %d\n", tally.count, tally.cells[1]);
}
