#include "rex_kmp.h"
char OUT__2__77__send__7__id__ = 0;
struct __tgt_offload_entry OUT__2__77__send__7__omp_offload_entry__ __attribute__((section("omp_offloading_entries"))) = {(void *)(&OUT__2__77__send__7__id__), "OUT__2__77__send__7__kernel__", 0, 0, 0};
static void OUT__1__77__read__14__(int *__global_tid, int *__bound_tid, int *chunkp__, double *sump__);
namespace lab {
struct Meter {
  int n;
  double *samples;
  double read(int chunk);
  inline void send(float (&gains)[4]) {
    {
      long long __device_id = -1LL;
      int _threads_per_block_ = 1;
      int _num_blocks_ = 1;
      void *__host_ptr = (void *)(&OUT__2__77__send__7__id__);
      void *__args_base[] = {(this) -> samples, gains};
      void *__args[] = {(this) -> samples + 1, gains + 0};
      long __arg_sizes[] = {(long long)(sizeof(double) * (this) -> n), (long long)(sizeof(float) * 4)};
      long __arg_types[] = {33, 35};
      int __arg_num = 2;
      struct __tgt_kernel_arguments __kernel_args = {3, __arg_num, __args_base, __args, __arg_sizes, __arg_types, 0, 0, 0, 0, {_num_blocks_, 1, 1}, {_threads_per_block_, 1, 1}, 0};
      __tgt_target_kernel(__device_id, _num_blocks_, _threads_per_block_, __host_ptr, &__kernel_args);
    }
  }
};

double lab::Meter::read(int chunk) {
  double sum = 0;
  int __global_tid_read_14_0 = __kmpc_global_thread_num(0);
  if (chunk > 2) {
    __kmpc_fork_call(0, 2, (void (*)(int *, int *, ...))OUT__1__77__read__14__, &chunk, &sum);
  } else {
    OUT__1__77__read__14__(&__global_tid_read_14_0, 0, &chunk, &sum);
  }
  return sum;
}
}

static void OUT__1__77__read__14__(int *__global_tid, int *__bound_tid, int *chunkp__, double *sump__) {
  int &chunk = *((int *)chunkp__);
  double &sum = *((double *)sump__);
  double _p_sum = 0;
  int __lower_ = 0, __upper_ = 7, __stride_ = 1, __last_iter_ = 0;
  __kmpc_dispatch_init_4(0, *__global_tid, 1073741859, __lower_, __upper_, __stride_, chunk);
  while (__kmpc_dispatch_next_4(0, *__global_tid, &__last_iter_, &__lower_, &__upper_, &__stride_))
    for (int __index_ = __lower_; __index_ <= __upper_; __index_ += 1) _p_sum += __index_;
  __kmpc_atomic_start();
  sum = sum + _p_sum;
  __kmpc_atomic_end();
  __kmpc_barrier(0, *__global_tid);
}
