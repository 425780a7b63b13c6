#include "rex_kmp.h"
static int lock[8], other_lock[8];

static void OUT__1__431__work__2__(int *__global_tid, int *__bound_tid, int **ap__, int *np__) {
  int *a = *ap__, last = 0, low = 0, high = *np__ - 1, stride = 1;
  __kmpc_for_static_init_4(0, *__global_tid, 34, &last, &low, &high, &stride, 1, 1);
  for (int i = low; i <= high; i++) a[i] = i;
  __kmpc_for_static_fini(0, *__global_tid);
  __kmpc_barrier(0, *__global_tid); /* for */
  a[*np__] = 0;
  __kmpc_dispatch_init_4(0, *__global_tid, 35, 0, *np__ - 1, 1, 1);
  while (__kmpc_dispatch_next_4(0, *__global_tid, &last, &low, &high, &stride))
    for (int i = low; i <= high; i++) a[i] += 1;
  if (__kmpc_single(0, *__global_tid)) {
    a[0] = 7;
    __kmpc_end_single(0, *__global_tid);
  }
  __kmpc_barrier(0, *__global_tid); /* single */
  __kmpc_critical(0, *__global_tid, &lock);
  a[1]++;
  __kmpc_end_critical(0, *__global_tid, &lock);
  __kmpc_barrier(0, *__global_tid); /* written */
}

static void OUT__2__431__work__15__(int *__global_tid, int *__bound_tid, int **ap__) {
  (*ap__)[2] = 1;
}

void work(int *a, int n) {
  __kmpc_fork_call(0, 2, OUT__1__431__work__2__, &a, &n);
  __kmpc_fork_call(0, 1, OUT__2__431__work__15__, &a);
}
