// Nothing that a launch leaves behind may build up: not a counter, a mapping or a reference count.
#include <stdio.h>

enum { LAUNCHES = 1100 };

int main(void) {
  long kept[2] = {0, 0}, moved = 0;
#pragma omp target data map(tofrom : kept)
  for (int step = 0; step < LAUNCHES; step++) {
    int fresh[1] = {step};
#pragma omp target map(tofrom : fresh)
    {
      kept[step % 2] += fresh[0];
      fresh[0] = 2 * step + 1;
    }
    moved += fresh[0];
  }
  printf("kept %ld %ld, moved %ld\n", kept[0], kept[1], moved);
  return 0;
}
