// Names of the runtime in comments and strings are only text: rex_offload_fini();
// #include "rex_kmp.h"
#include <stdio.h>

int main(void) {
  int x = 0;
  puts("rex_offload_init(); __tgt_target_kernel(-1, 1, 1, 0, 0); /* no comment */");
#pragma omp target map(tofrom : x)
  x = 1;
#if 0
  rex_offload_fini();
#endif
  return x - 1;
}
