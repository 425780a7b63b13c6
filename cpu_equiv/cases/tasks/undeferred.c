// if(0) runs a task at once with its own copies, and a final task's children are final too.
#include <omp.h>
#include <stdio.h>
#include <unistd.h>

int main(void) {
  int done = 0, finals[3] = {-1, -1, -1}, no = 0;
#pragma omp parallel num_threads(2)
#pragma omp single
  {
    int copy = 1;
#pragma omp task if (no)
    usleep(2000), done = ++copy;
    printf("done=%d copy=%d\n", done, copy);
#pragma omp task final(!no)
    {
      int included = 0;
#pragma omp task shared(included)
      usleep(1000), included = omp_in_final();
      finals[0] = omp_in_final(), finals[1] = included;
    }
#pragma omp task final(no)
    finals[2] = omp_in_final();
  }
  printf("final: %d %d %d\n", finals[0], finals[1], finals[2]);
  return 0;
}
