// Device addresses pass unchanged through is_device_ptr, and use_device_ptr yields them.
#include <omp.h>
#include <stdio.h>

int main(void) {
  int device = omp_get_default_device(), host = omp_get_initial_device();
  int values[4] = {1, 2, 3, 4}, copy[4] = {0}, *pointer = values;
  int *buffer = omp_target_alloc(sizeof values, device);
  omp_target_memcpy(buffer, values, sizeof values, 0, 0, device, host);
#pragma omp target teams distribute parallel for is_device_ptr(buffer)
  for (int i = 0; i < 4; i++) buffer[i] *= 10;
#pragma omp target data map(tofrom : pointer[0 : 4])
  {
#pragma omp target data use_device_ptr(pointer)
    {
#pragma omp target is_device_ptr(pointer, buffer)
      for (int i = 0; i < 4; i++) pointer[i] += buffer[i];
      omp_target_memcpy(copy, pointer, sizeof copy, 0, 0, host, device);
    }
  }
  omp_target_free(buffer, device);
  printf("%d %d copy=%d restored=%d\n", values[0], values[3], copy[2], pointer == values);
  return 0;
}
