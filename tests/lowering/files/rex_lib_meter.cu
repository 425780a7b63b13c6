#include "rex_nvidia.h"
extern "C" {
__device__ char OUT__2__77__send__7__kernel___exec_mode = 0;
__global__ void OUT__2__77__send__7__kernel__(void *__rex_kernel_launch_env, const double *_dev_samples, float *_dev_gains) {
  _dev_gains[0] = _dev_samples[1];
}
}
