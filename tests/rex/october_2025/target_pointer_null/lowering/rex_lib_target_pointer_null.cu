#include <stdio.h>
#include "rex_nvidia.h" 
int main();
#ifdef __cplusplus
extern "C" {
#endif
__device__ char OUT__1__3268__main__6__kernel___exec_mode = 0;

__global__ void OUT__1__3268__main__6__kernel__(int *p,int *foundp__)
{
   *foundp__ = p != 0;
}
#ifdef __cplusplus
}
#endif
