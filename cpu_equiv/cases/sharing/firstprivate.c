// Copies of every shape start from the original's whole value.
#include <omp.h>
#include <stdio.h>

struct record { char tag; double weights[2]; };
static long global = 1L << 40;

int main(void) {
  int grid[2][3] = {{1, 2, 3}, {4, 5, 6}}, target = 9, *pointer = &target;
  const int fixed[2] = {30, 40};
  struct record record = {'a', {0.5, 1.5}};
  double seen[3];
#pragma omp parallel num_threads(3) firstprivate(grid, pointer, fixed, record, global)
  {
    int me = omp_get_thread_num();
    grid[1][2] += me, record.weights[1] += me, global += me;
#pragma omp barrier
    seen[me] = grid[0][0] + grid[1][2] + *pointer + fixed[1] + record.weights[1] + record.tag + global;
    pointer = 0;
  }
  printf("%.1f %.1f %.1f\n", seen[0], seen[1], seen[2]);
  printf("originals: %d %d %g %ld\n", grid[1][2], *pointer, record.weights[1], global);
  return 0;
}
