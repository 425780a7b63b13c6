// A static schedule fixes which thread runs each iteration.
#include <omp.h>
#include <stdio.h>

static int owner[12];

static void report(const char *schedule) {
  printf("%-16s", schedule);
  for (int i = 0; i < 12; i++) printf("%d", owner[i]), owner[i] = 9;
  printf("\n");
}

int main(void) {
  int chunk = 2;
#pragma omp parallel for schedule(static) num_threads(3)
  for (int i = 0; i < 12; i++) owner[i] = omp_get_thread_num();
  report("static");
#pragma omp parallel for schedule(static, 1) num_threads(3)
  for (int i = 0; i < 12; i++) owner[i] = omp_get_thread_num();
  report("static, 1");
#pragma omp parallel for schedule(static, chunk + 3) num_threads(2)
  for (int i = 0; i < 12; i++) owner[i] = omp_get_thread_num();
  report("static, 5");
#pragma omp parallel for schedule(monotonic : static, chunk) num_threads(4)
  for (long i = 11; i >= 0; i--) owner[i] = omp_get_thread_num();
  report("down, 2");
#pragma omp parallel for schedule(static, 2) num_threads(2)
  for (unsigned i = 1; i < 12; i += 2) owner[i] = omp_get_thread_num();
  report("strided, 2");
#pragma omp parallel for schedule(static, 100) num_threads(3)
  for (int i = 0; i < 12; i++) owner[i] = omp_get_thread_num();
  report("static, 100");
  return 0;
}
