// Each map type moves data in its own directions only. Without a device, memory is shared.
#include <omp.h>
#include <stdio.h>

int main(void) {
  int in[3] = {1, 2, 3}, out[3] = {0}, both[3] = {10, 20, 30}, scratch[3] = {7, 7, 7};
  int shared = omp_get_num_devices() == 0;
#pragma omp target map(to : in) map(from : out) map(tofrom : both) map(alloc : scratch)
  for (int i = 0; i < 3; i++) {
    scratch[i] = 2 * in[i];
    out[i] = scratch[i] + both[i];
    both[i]++, in[i] = -1;
  }
  printf("out=%d %d %d both=%d %d %d\n", out[0], out[1], out[2], both[0], both[1], both[2]);
  printf("not copied back: to=%d alloc=%d\n", shared || in[2] == 3, shared || scratch[2] == 7);
#pragma omp target map(both)
  both[2] *= 2;
  printf("default: %d\n", both[2]);
  return 0;
}
