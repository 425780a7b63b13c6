// Locals and loop counters are private; static locals are shared.
#include <omp.h>
#include <stdio.h>
#include <unistd.h>

int main(void) {
  int i, j, hits[3][4] = {{0}}, tallies[3];
#pragma omp parallel num_threads(3)
  {
    static int tally;
    int mine = omp_get_thread_num();
#pragma omp atomic
    tally += mine + 1;
#pragma omp for collapse(2)
    for (i = 0; i < 3; i++)
      for (j = 0; j < 4; j++) {
        usleep(200);
        hits[i][j] += 10 * i + j;
      }
    tallies[mine] = tally + 100 * mine;
  }
  for (i = 0; i < 3; i++) printf("%d: %d %d %d %d\n", tallies[i], hits[i][0], hits[i][1], hits[i][2], hits[i][3]);
  return 0;
}
