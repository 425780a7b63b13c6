#include "rex_kmp.h" 
char OUT__1__3268__main__6__id__ = 0;
struct __tgt_offload_entry OUT__1__3268__main__6__omp_offload_entry__ __attribute__((section("omp_offloading_entries")))  = {((void *)(&OUT__1__3268__main__6__id__)), "OUT__1__3268__main__6__kernel__", 0, 0, 0};
#include <stdio.h>

int main(int argc,char **argv)
{
  int status = 0;
  int *p = 0;
  int found = 1;
{
/* Launch CUDA kernel ... */
    int _threads_per_block_ = 1;
    int _num_blocks_ = 1;
    int64_t __device_id = 0;
    void *__host_ptr = (void *)(&OUT__1__3268__main__6__id__);
    void *__args_base[] = {p, &found};
    void *__args[] = {p, &found};
    int64_t __arg_sizes[] = {((int64_t )(sizeof(int *))), ((int64_t )(sizeof(int )))};
    int64_t __arg_types[] = {33, 35};
    int32_t __arg_num = 2;
    __tgt_target_teams(__device_id,__host_ptr,__arg_num,__args_base,__args,__arg_sizes,__arg_types,_num_blocks_,_threads_per_block_);
  }
  printf("%d\n",found);
  return 0;
}
