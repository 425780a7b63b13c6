// Constructors and destructors, which a compiler emits in several forms, may hold regions.
#include <stdio.h>

static int released;

struct Table {
  int cells[16];
  explicit Table(int step) {
#pragma omp parallel for
    for (int i = 0; i < 16; i++) cells[i] = i * step;
  }
  ~Table() {
#pragma omp parallel for reduction(+ : released)
    for (int i = 0; i < 16; i++) released += cells[i];
  }
};
struct Wider : virtual Table {
  Wider() : Table(2) {}
};

int main() {
  { Table table(1); }
  { Wider wider; }
  printf("%d\n", released);
}
