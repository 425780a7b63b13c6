#include <stdio.h>
#include "rex_nvidia.h" 
int main();
#ifdef __cplusplus
extern "C" {
#endif
__device__ char OUT__1__3385__main__8__kernel___exec_mode = 0;

__global__ void OUT__1__3385__main__8__kernel__(int *p)
{
  p[0] = 5;
}
#ifdef __cplusplus
}
#endif
