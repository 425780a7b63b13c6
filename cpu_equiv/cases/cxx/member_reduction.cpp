// A member may be a reduction item or a lastprivate one.
#include <stdio.h>

class Statistics {
  long total = 5;
  int largest = 0, last = 0;

public:
  void gather(int count) {
#pragma omp parallel for reduction(+ : total) reduction(max : largest) lastprivate(last)
    for (int i = 0; i < count; i++) {
      last = i * 7 % 11;
      total += last;
      if (last > largest) largest = last;
    }
  }
  void print() const { printf("%ld %d %d\n", total, largest, last); }
};

int main() {
  Statistics statistics;
  statistics.gather(40);
  statistics.print();
}
