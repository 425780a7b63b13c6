// A named mapper decides what comes back: here the output, and not the input.
#include <stdio.h>

struct Job {
  int *input, *output;
};
#pragma omp declare mapper(both : Job job) map(to : job, job.input[0 : 2]) map(from : job.output[0 : 2])

int main() {
  int input[2] = {6, 7}, output[2] = {};
  Job job{input, output};
#pragma omp target map(mapper(both), tofrom : job)
  for (int i = 0; i < 2; i++) job.output[i] = job.input[i] * job.input[i];
  printf("%d %d\n", output[0], output[1]);
}
