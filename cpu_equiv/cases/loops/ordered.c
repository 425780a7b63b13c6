// Ordered regions run in the order of their iterations, although the early ones arrive last.
#include <stdio.h>
#include <unistd.h>

static void announce(int i) {
#pragma omp ordered
  printf(" %d", i);
}

int main(void) {
  printf("static:");
#pragma omp parallel for ordered schedule(static, 1) num_threads(3)
  for (int i = 0; i < 7; i++) {
    if (i < 2) usleep(2000 - 1000 * i);
#pragma omp ordered
    printf(" %d", i);
  }
  printf("\ndynamic:");
#pragma omp parallel for ordered schedule(dynamic, 2) num_threads(3)
  for (long i = 20; i > 0; i -= 3) {
    if (i == 20) usleep(2000);
    announce(i);
  }
  printf("\nsome skip it:");
#pragma omp parallel for ordered num_threads(3)
  for (unsigned i = 0; i < 9; i++) {
    if (i == 0) usleep(2000);
    if (i % 2) continue;
#pragma omp ordered threads
    printf(" %u", i);
  }
  printf("\ncollapsed:");
#pragma omp parallel for ordered collapse(2) schedule(guided) num_threads(2)
  for (int i = 0; i < 2; i++)
    for (int j = 0; j < 3; j++) {
      if (i + j == 0) usleep(2000);
      announce(10 * i + j);
    }
  printf("\n");
  return 0;
}
