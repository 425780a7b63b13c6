// A linear variable follows the logical iteration, whatever the loop's own start and step.
#include <omp.h>
#include <stdio.h>
#include <unistd.h>

int main(void) {
  int position = 3, unit = 10, stride = -2, down = 50, out[8], cells[32] = {0}, *cursor = cells;
#pragma omp parallel for linear(position : 4) linear(unit) schedule(monotonic : dynamic, 3)
  for (int i = 5; i < 21; i += 2) {
    out[(i - 5) / 2] = 100 * position + unit;
    position += 4, unit++;
  }
  printf("%d %d %d position=%d unit=%d\n", out[0], out[3], out[7], position, unit);
#pragma omp parallel num_threads(3)
  {
    if (omp_get_thread_num() == 0) usleep(2000);
#pragma omp for linear(down : stride) linear(cursor : 3)
    for (int i = 7; i >= 0; i--) {
      *cursor = out[i] = down;
      down += stride, cursor += 3;
    }
  }
  printf("%d %d %d down=%d cursor=%d\n", out[7], out[0], cells[9], down, (int)(cursor - cells));
  return 0;
}
