#include "rex_kmp.h" 
char OUT__1__3385__main__8__id__ = 0;
struct __tgt_offload_entry OUT__1__3385__main__8__omp_offload_entry__ __attribute__((section("omp_offloading_entries")))  = {((void *)(&OUT__1__3385__main__8__id__)), "OUT__1__3385__main__8__kernel__", 0, 0, 0};
#include <stdio.h>

int main(int argc,char **argv)
{
  int status = 0;
  int a[8] = {0};
  int *p = a;
/* Translated from #pragma omp target data ... */
{
    int32_t __arg_num = 1;
    int64_t __arg_types[] = {35};
    int64_t __arg_sizes[] = {((int64_t )(sizeof(int ) * 1))};
    void *__args[] = {p + 0};
    void *__args_base[] = {p};
    int64_t __device_id = 0;
    __tgt_target_data_begin(__device_id,__arg_num,__args_base,__args,__arg_sizes,__arg_types);
{
/* Launch CUDA kernel ... */
      int _threads_per_block_ = 1;
      int _num_blocks_ = 1;
      int64_t __device_id = 0;
      void *__host_ptr = (void *)(&OUT__1__3385__main__8__id__);
      void *__args_base[] = {p};
      void *__args[] = {p};
      int64_t __arg_sizes[] = {((int64_t )(sizeof(int *)))};
      int64_t __arg_types[] = {33};
      int32_t __arg_num = 1;
      __tgt_target_teams(__device_id,__host_ptr,__arg_num,__args_base,__args,__arg_sizes,__arg_types,_num_blocks_,_threads_per_block_);
    }
    __tgt_target_data_end(__device_id,__arg_num,__args_base,__args,__arg_sizes,__arg_types);
  }
  printf("%d\n",a[0]);
  return 0;
}
