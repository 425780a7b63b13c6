// A member function may privatise members of its own object.
#include <omp.h>
#include <stdio.h>

struct Grid {
  int base = 10, scratch = -1;
  int run() {
    int sum = 0;
#pragma omp parallel num_threads(3) firstprivate(base) private(scratch) reduction(+ : sum)
    {
      scratch = omp_get_thread_num();
      base += scratch;
#pragma omp barrier
      sum += base + scratch;
    }
    return sum;
  }
};

int main() {
  Grid grid;
  int sum = grid.run();
  printf("sum=%d base=%d scratch=%d\n", sum, grid.base, grid.scratch);
}
