#include "rex_kmp.h"
#include <stdio.h>

struct Counter {
  int value = 0;
  void add(int step) { value += step; }
};
static int lock[8];
extern "C" void __kmpc_critical(void *, int, void *), __kmpc_end_critical(void *, int, void *);

extern "C" void OUT__1__1234__main__10__(int *__global_tid, int *__bound_tid, void *counterp__) {
  Counter &counter = *(Counter *)counterp__;
  __kmpc_critical(0, *__global_tid, &lock);
  counter.add(2);
  __kmpc_end_critical(0, *__global_tid, &lock);
}
