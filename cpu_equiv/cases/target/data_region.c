// Inside a data region, kernels work on the device's copy, which comes back once, at its end.
#include <omp.h>
#include <stdio.h>

int main(void) {
  int in[4] = {1, 2, 3, 4}, work[4], out[4] = {0}, *alias = work;
  int shared = omp_get_num_devices() == 0;
#pragma omp target data map(to : in) map(alloc : work) map(from : out)
  {
    if (!shared) in[0] = 1000;
#pragma omp target
    for (int i = 0; i < 4; i++) work[i] = 10 * in[i];
#pragma omp target map(tofrom : out)
    for (int i = 0; i < 4; i++) out[i] = alias[i] + i;
    printf("not yet back: %d\n", shared || out[3] == 0);
  }
  printf("%d %d %d %d\n", out[0], out[1], out[2], out[3]);
  printf("unmapped: %d\n", shared || !omp_target_is_present(work, omp_get_default_device()));
  return 0;
}
