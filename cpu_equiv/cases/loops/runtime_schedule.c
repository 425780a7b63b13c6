// schedule(runtime) follows omp_set_schedule; the other kinds run each iteration once.
#include <omp.h>
#include <stdio.h>

int main(void) {
  int owner[12], hits[50] = {0}, wrong = 0;
  for (int chunk = 1; chunk <= 4; chunk += 3) {
    omp_set_schedule(omp_sched_static, chunk);
#pragma omp parallel for schedule(runtime) num_threads(2)
    for (int i = 0; i < 12; i++) owner[i] = omp_get_thread_num();
    for (int i = 0; i < 12; i++) printf("%d", owner[i]);
    printf("\n");
  }
  omp_set_schedule(omp_sched_dynamic, 3);
#pragma omp parallel
  {
#pragma omp for schedule(runtime)
    for (int i = 0; i < 50; i++) hits[i] += 1;
#pragma omp for schedule(auto)
    for (int i = 0; i < 50; i++) hits[i] += 10;
#pragma omp for schedule(nonmonotonic : dynamic, 4)
    for (int i = 0; i < 50; i++) hits[i] += 100;
#pragma omp for schedule(nonmonotonic : guided, 2)
    for (int i = 0; i < 50; i++) hits[i] += 1000;
  }
  for (int i = 0; i < 50; i++) wrong += hits[i] != 1111;
  printf("wrong=%d\n", wrong);
  return 0;
}
