#include "rex_kmp.h"
#include <stdio.h>

struct Counter {
  int value = 0;
  void add(int step) { value += step; }
};
extern "C" void OUT__1__1234__main__10__(int *__global_tid, int *__bound_tid, void *counterp__);

int main() {
  Counter counter;
  __kmpc_fork_call(0, 1, (void *)OUT__1__1234__main__10__, &counter);
  printf("%d\n", counter.value);
}
