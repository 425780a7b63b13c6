// No thread leaves a loop until its slowest iteration is done, under any schedule.
#include <omp.h>
#include <stdio.h>
#include <unistd.h>

int main(void) {
  int written[3] = {0}, seen[3][2];
#pragma omp parallel num_threads(2)
  {
    int me = omp_get_thread_num();
#pragma omp for
    for (int i = 0; i < 2; i++)
      if (i) usleep(3000), written[0] = 1;
    seen[0][me] = written[0];
#pragma omp for schedule(dynamic)
    for (int i = 0; i < 2; i++)
      if (i) usleep(3000), written[1] = 2;
    seen[1][me] = written[1];
    if (me) usleep(3000), written[2] = 3;
#pragma omp for
    for (int i = 0; i < written[0] - 1; i++) continue;
    seen[2][me] = written[2];
  }
  for (int loop = 0; loop < 3; loop++) printf("%d %d\n", seen[loop][0], seen[loop][1]);
  return 0;
}
