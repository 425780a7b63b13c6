#include "rex_nvidia.h" 
int main();
#ifdef __cplusplus
extern "C" {
#endif
__device__ char OUT__1__4917__main__3__kernel___exec_mode = 0;

__global__ void OUT__1__4917__main__3__kernel__(int *xp__)
{
   *xp__ =  *xp__ + 1;
}
#ifdef __cplusplus
}
#endif
