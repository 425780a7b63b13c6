#include "rex_kmp.h"
char OUT__1__902__damp__9__id__ = 0;
struct __tgt_offload_entry OUT__1__902__damp__9__omp_offload_entry__ __attribute__((section("omp_offloading_entries"))) = {(void *)&OUT__1__902__damp__9__id__, "OUT__1__902__damp__9__kernel__", 0, 0, 0};
char OUT__2__902__main__21__id__ = 0;
struct __tgt_offload_entry OUT__2__902__main__21__omp_offload_entry__ __attribute__((section("omp_offloading_entries"))) = {(void *)&OUT__2__902__main__21__id__, "OUT__2__902__main__21__kernel__", 0, 0, 0};
char OUT__3__902__main__25__id__ = 0;
struct __tgt_offload_entry OUT__3__902__main__25__omp_offload_entry__ __attribute__((section("omp_offloading_entries"))) = {(void *)&OUT__3__902__main__25__id__, "OUT__3__902__main__25__kernel__", 0, 0, 0};
int printf(const char *, ...), atoi(const char *);
void *calloc(unsigned long, unsigned long);
#include <time.h>
#define WIDTH 64

// Damps a field in place.
void damp(float *field, int n, int teams) {
  double weights[4] = {1, 2, 3, 4};
  { // Launch A.
    int64_t __device_id = -1;
    int _threads_per_block_ = 96;
    int _num_blocks_ = teams;
    int64_t __rex_tripcount = n;
    void *__host_ptr = (void *)(&OUT__1__902__damp__9__id__);
    void *__rex_packed_literal_arg_0 = rex_pack_literal_arg_bytes(&n, sizeof(int));
    void *__args_base[] = {__rex_packed_literal_arg_0, field, weights};
    void *__args[] = {__rex_packed_literal_arg_0, field + 2, weights};
    int64_t __arg_sizes[] = {sizeof(int), sizeof(float) * n, sizeof(double[4])};
    int64_t __arg_types[] = {800, 39, 547};
    int32_t __arg_num = 3;
    struct __tgt_kernel_arguments __kernel_args = {3, __arg_num, __args_base, __args, __arg_sizes, __arg_types, 0, 0, __rex_tripcount, 0, {_num_blocks_, 1, 1}, {_threads_per_block_, 1, 1}, 0};
    __tgt_target_kernel(__device_id, _num_blocks_, _threads_per_block_, __host_ptr, &__kernel_args);
  } // Launched A.
}

int main(int argc, char **argv) {
  rex_offload_init();
  const int rounds = 3;
  clock_t start = clock();
  int n = argc > 1 ? atoi(argv[1]) : 1000;
  float *u = calloc(n + 2, sizeof *u), *v = calloc(n, sizeof *v);
  // #pragma omp parallel
  {
    int64_t __device_id = -1;
    void *__args_base[] = {u, v};
    void *__args[] = {u + 0, v + 0};
    int64_t __arg_sizes[] = {(int64_t)(sizeof(float) * n), (int64_t)(n * sizeof(float))};
    int64_t __arg_types[] = {33, 34};
    int32_t __arg_num = 2;
    __tgt_target_data_begin(__device_id, __arg_num, __args_base, __args, __arg_sizes, __arg_types);
    { // Launch B.
      int64_t __device_id = -1;
      int _threads_per_block_ = 64;
      int _num_blocks_ = 8;
      int64_t __rex_tripcount = n;
      void *__host_ptr = (void *)(&OUT__2__902__main__21__id__);
      void *__rex_packed_literal_arg_0 = rex_pack_literal_arg_bytes(&n, sizeof(int));
      void *__args_base[] = {__rex_packed_literal_arg_0, u, v};
      void *__args[] = {__rex_packed_literal_arg_0, u, v};
      int64_t __arg_sizes[] = {sizeof(int), 0, 0};
      int64_t __arg_types[] = {800, 544, 544};
      int32_t __arg_num = 3;
      struct __tgt_kernel_arguments __kernel_args = {3, __arg_num, __args_base, __args, __arg_sizes, __arg_types, 0, 0, __rex_tripcount, 0, {_num_blocks_, 1, 1}, {_threads_per_block_, 1, 1}, 0};
      __tgt_target_kernel(__device_id, _num_blocks_, _threads_per_block_, __host_ptr, &__kernel_args);
    } // Launched B.
    { // Update.
      void *__bases[] = {v};
      void *__begins[] = {&v[0]};
      int64_t __sizes[] = {4};
      int64_t __types[] = {2};
      __tgt_target_data_update(-1, 1, __bases, __begins, __sizes, __types);
    } // Updated.
    // Between the kernels.
    { // Launch C.
      int64_t __device_id = -1;
      int _threads_per_block_ = 128;
      int _num_blocks_ = 256;
      int64_t __rex_tripcount = n;
      void *__host_ptr = (void *)(&OUT__3__902__main__25__id__);
      void *__rex_packed_literal_arg_0 = rex_pack_literal_arg_bytes(&n, sizeof(int));
      void *__args_base[] = {__rex_packed_literal_arg_0, v, u};
      void *__args[] = {__rex_packed_literal_arg_0, v, u};
      int64_t __arg_sizes[] = {sizeof(int), 0L, 0L};
      int64_t __arg_types[] = {800, 0x220, 0x220};
      int32_t __arg_num = 3;
      struct __tgt_kernel_arguments __kernel_args = {3, __arg_num, __args_base, __args, __arg_sizes, __arg_types, 0, 0, __rex_tripcount, 0, {_num_blocks_, 1, 1}, {_threads_per_block_, 1, 1}, 0};
      __tgt_target_kernel(__device_id, _num_blocks_, _threads_per_block_, __host_ptr, &__kernel_args);
    } // Launched C.
    damp(u, n - 2, rounds);
    __tgt_target_data_end(__device_id, __arg_num, __args_base, __args, __arg_sizes, __arg_types);
  } // The data region ends.
#ifdef OUTPUT
  for (int i = 0; i < n; i++) printf("%g\n", v[i]);
#endif
#ifdef TIMING
  puts("timed");
#endif
  printf("%g %ld\n", v[0], (long)(clock() - start));
  return 0;
}
