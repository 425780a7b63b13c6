// No update is lost and no ticket is given twice, in any width.
#include <stdio.h>

enum { ROUNDS = 20000, THREADS = 4 };
static char taken[ROUNDS * THREADS];

int main(void) {
  int ticket = 0, missing = 0;
  long wide = 0;
  unsigned short narrow = 0;
  double real = 0;
#pragma omp parallel num_threads(THREADS)
  {
#pragma omp barrier
    for (int round = 0; round < ROUNDS; round++) {
      int mine;
#pragma omp atomic capture
      mine = ticket++;
      taken[mine] = 1;
#pragma omp atomic
      wide += 1L << 33;
#pragma omp atomic
      narrow = narrow + 3;
#pragma omp atomic
      real -= 0.5;
    }
  }
  for (int i = 0; i < ROUNDS * THREADS; i++) missing += !taken[i];
  printf("missing=%d wide=%ld narrow=%d real=%g\n", missing, wide, narrow, real);
  return 0;
}
