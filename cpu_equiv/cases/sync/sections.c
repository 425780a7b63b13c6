// Each section runs once, the lexically last one sets lastprivate, and all wait at the end.
#include <omp.h>
#include <stdio.h>
#include <unistd.h>

int main(void) {
  int runs[5] = {0}, last = 0, sum = 100, seen[3], scratch = -1;
#pragma omp parallel num_threads(3)
  {
#pragma omp sections lastprivate(last) reduction(+ : sum) private(scratch)
    {
      { usleep(2000), runs[0]++, last = 1, sum += 1; }
#pragma omp section
      runs[1]++, last = 2, sum += 2;
#pragma omp section
      { scratch = 4, runs[2]++, last = 3, sum += scratch; }
#pragma omp section
      runs[3]++, last = 4, sum += 8;
    }
    seen[omp_get_thread_num()] = runs[0];
  }
  printf("runs=%d%d%d%d last=%d sum=%d seen=%d%d%d\n", runs[0], runs[1], runs[2], runs[3], last, sum, seen[0], seen[1], seen[2]);
#pragma omp parallel sections num_threads(4) lastprivate(last) reduction(* : sum)
  {
#pragma omp section
    usleep(1000), last = 5, sum *= 2;
#pragma omp section
    runs[4]++, last = 6, sum *= 3;
  }
  printf("runs=%d last=%d sum=%d scratch=%d\n", runs[4], last, sum, scratch);
  return 0;
}
