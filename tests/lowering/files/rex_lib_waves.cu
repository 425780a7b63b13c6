#include "rex_nvidia.h"
#ifdef __cplusplus
extern "C" {
#endif
__device__ char OUT__1__902__damp__9__kernel___exec_mode = 0;
__global__ void OUT__1__902__damp__9__kernel__(void *__rex_kernel_launch_env, unsigned long long n, float *_dev_field, double *_dev_weights) {
  int n__rex_value;
  __builtin_memcpy(&n__rex_value, &n, sizeof(int));
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n__rex_value; i += gridDim.x * blockDim.x)
    _dev_field[i + 2] /= _dev_weights[(i + 2) % 4]; // In the kernel.
}
__device__ char OUT__2__902__main__21__kernel___exec_mode = 0;
__global__ void __launch_bounds__(64) OUT__2__902__main__21__kernel__(void *__rex_kernel_launch_env, unsigned long long n, float *_dev_u, float *_dev_v) {
  int n__rex_value;
  __builtin_memcpy(&n__rex_value, &n, sizeof(int));
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n__rex_value; i += gridDim.x * blockDim.x)
    _dev_v[i] = 2 * _dev_u[i];
}
__device__ char OUT__3__902__main__25__kernel___exec_mode = 0;
__global__ void OUT__3__902__main__25__kernel__(void *__rex_kernel_launch_env, unsigned long long n, float *_dev_v, float *_dev_u) {
  int n__rex_value;
  __builtin_memcpy(&n__rex_value, &n, sizeof(int));
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n__rex_value; i += gridDim.x * blockDim.x)
    _dev_v[i] += _dev_u[i];
}
#ifdef __cplusplus
}
#endif
