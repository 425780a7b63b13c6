// Each task has its own firstprivate copy, which shows how the iterations were divided.
#include <stdio.h>

int main(void) {
  int position[24], tasks = 0, longest = 0, three = 3;
#pragma omp parallel num_threads(2)
#pragma omp single
  {
    int count = 0;
#pragma omp taskloop num_tasks(three) firstprivate(count)
    for (int i = 0; i < 24; i++) position[i] = ++count;
    for (int i = 0; i < 24; i++) tasks += position[i] == 1;
    printf("num_tasks(3): %d tasks\n", tasks);
#pragma omp taskloop grainsize(three + 9)
    for (int i = 0; i < 24; i++) position[i] = ++count;
    for (int i = 0; i < 24; i++)
      if (position[i] > longest) longest = position[i];
    printf("grainsize(12): %d iterations, count=%d\n", longest, count);
  }
  return 0;
}
