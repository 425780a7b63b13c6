// Tasks reduce an object by a declared reduction.
#include <stdio.h>

struct Range {
  int low = 1000, high = -1000;
  void widen(const Range &other) {
    low = other.low < low ? other.low : low;
    high = other.high > high ? other.high : high;
  }
};
#pragma omp declare reduction(widen : Range : omp_out.widen(omp_in))

int main() {
  Range range;
#pragma omp parallel
#pragma omp single
#pragma omp taskgroup task_reduction(widen : range)
  for (int i = 0; i < 12; i++) {
#pragma omp task in_reduction(widen : range)
    range.widen(Range{50 - i, i * i});
  }
  printf("%d %d\n", range.low, range.high);
}
