// Each device has its own copy, and the device clause picks one.
#include <omp.h>
#include <stdio.h>

int main(void) {
  int value[1] = {1}, seen[2] = {0}, devices = omp_get_num_devices();
  int last = devices > 1 ? devices - 1 : omp_get_default_device();
#pragma omp target enter data map(to : value) device(last)
  if (devices > 1) value[0] = 2;
#pragma omp target map(to : value) map(from : seen[0 : 1]) device(last)
  seen[0] = value[0];
#pragma omp target map(to : value) map(from : seen[1 : 1])
  seen[1] = value[0];
  value[0] = 3;
  printf("last=%d default=%d\n", seen[0], devices < 2 || seen[1] == 2);
#pragma omp target update to(value) device(last)
#pragma omp target device(last)
  value[0] *= 5;
#pragma omp target exit data map(from : value) device(last)
  printf("value=%d\n", value[0]);
  return 0;
}
