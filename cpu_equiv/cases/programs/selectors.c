// A context selector picks by the enclosing constructs, the device, the implementation and the
// user's conditions.
#include <stdio.h>

#pragma omp requires atomic_default_mem_order(seq_cst)

enum { YES = 1, NO = 0 };
#define VARIANT(name, value) static int name(void) { return value; }
VARIANT(in_parallel, 1) VARIANT(in_loop, 2) VARIANT(in_both, 3) VARIANT(in_teams, 4)
VARIANT(on_host, 5) VARIANT(on_gpu, 6) VARIANT(on_other, 7) VARIANT(by_vendor, 8)
VARIANT(low, 9) VARIANT(high, 10) VARIANT(never, 11) VARIANT(in_target, 12)

#pragma omp declare variant(in_parallel) match(construct = {parallel})
#pragma omp declare variant(in_both) match(construct = {parallel, for})
#pragma omp declare variant(in_teams) match(construct = {teams})
VARIANT(by_construct, 0)

#pragma omp declare variant(in_loop) match(construct = {for})
#pragma omp declare variant(never) match(construct = {for, parallel})
VARIANT(by_order, 0)

#pragma omp declare variant(on_gpu) match(device = {kind(gpu)})
#pragma omp declare variant(on_other) match(device = {kind(host), arch(nvptx)})
#pragma omp declare variant(on_host) match(device = {kind(host, cpu)})
VARIANT(by_device, 0)

#pragma omp declare variant(by_vendor) match(implementation = {vendor(cray)})
#pragma omp declare variant(low) match(implementation = {vendor(pgi)})
#pragma omp declare variant(high) match(implementation = {unified_shared_memory})
VARIANT(by_implementation, 0)

#pragma omp declare variant(low) match(user = {condition(YES < NO)})
#pragma omp declare variant(high) match(user = {condition(YES > NO)})
#pragma omp declare variant(on_gpu) match(user = {condition(NO)})
VARIANT(by_condition, 0)

#pragma omp declare variant(in_target) match(construct = {target})
VARIANT(by_target, 0)

int main(void) {
  int out[12] = {0};
  out[0] = by_construct(), out[1] = by_device(), out[2] = by_implementation(), out[3] = by_condition();
#pragma omp parallel num_threads(2)
  {
#pragma omp master
    out[4] = by_construct() + 10 * by_order();
#pragma omp for
    for (int i = 0; i < 1; i++) out[5] = by_construct() + 10 * by_order();
  }
#pragma omp teams num_teams(1)
  out[6] = by_construct();
#pragma omp target map(out[7:1])
  out[7] = by_target();
  out[8] = by_target();
  for (int i = 0; i < 9; i++) printf("%d%c", out[i], i < 8 ? ' ' : '\n');
  return 0;
}
