// The sequentially last iteration decides, even when it finishes first.
#include <omp.h>
#include <stdio.h>
#include <unistd.h>

struct pair { int first, second; };

int main(void) {
  int scalar = -1, array[3] = {0}, i = -1, after[4];
  struct pair pair = {0, 0};
#pragma omp parallel num_threads(4)
  {
#pragma omp for lastprivate(scalar, array, pair, i)
    for (i = 3; i < 14; i += 3) {
      if (i == 3) usleep(2000);
      scalar = 2 * i, array[0] = i, array[1] = 0, array[2] = -i;
      pair = (struct pair){i, i * i};
    }
    after[omp_get_thread_num()] = scalar;
  }
  printf("%d [%d %d] {%d %d} i=%d after=%d\n", scalar, array[0], array[2], pair.first, pair.second, i, after[1]);
#pragma omp parallel for lastprivate(scalar, i) schedule(monotonic : dynamic, 2)
  for (i = 20; i > 1; i -= 4) {
    if (i == 20) usleep(2000);
    scalar = i;
  }
  printf("dynamic: %d i=%d\n", scalar, i);
#pragma omp parallel for lastprivate(scalar) schedule(static, 2) num_threads(3)
  for (i = 0; i < 7; i++) {
    if (i == 2) usleep(2000);
    scalar = 100 + i;
  }
  printf("chunked: %d\n", scalar);
#pragma omp parallel for lastprivate(scalar) num_threads(4)
  for (i = 0; i < 2; i++) scalar = 200 + i;
  printf("idle threads: %d\n", scalar);
  return 0;
}
