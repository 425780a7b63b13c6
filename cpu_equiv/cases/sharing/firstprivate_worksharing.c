// A worksharing construct makes one copy for each thread, not one for each iteration.
#include <stdio.h>

int main(void) {
  int running = 10, table[2] = {1, 2}, seen[6], once = 0, parts[2];
#pragma omp parallel num_threads(2)
  {
#pragma omp for firstprivate(running, table) schedule(static)
    for (int i = 0; i < 6; i++) seen[i] = ++running + 100 * table[1]++;
#pragma omp single firstprivate(running)
    once = running += 5;
#pragma omp sections firstprivate(table)
    {
      parts[0] = table[0] += 7;
#pragma omp section
      parts[1] = table[1] += 7;
    }
  }
  for (int i = 0; i < 6; i++) printf("%d ", seen[i]);
  printf("once=%d parts=%d,%d originals=%d,%d,%d\n", once, parts[0], parts[1], running, table[0], table[1]);
  return 0;
}
