// Selectors match requirements, vendors and constructs, and scores decide among those that match.
#include <stdio.h>

#pragma omp requires atomic_default_mem_order(seq_cst)
#pragma omp requires dynamic_allocators

#define VARIANT(n) static int variant_##n(void) { return n; }
VARIANT(1) VARIANT(2) VARIANT(3) VARIANT(4) VARIANT(5) VARIANT(6) VARIANT(7) VARIANT(8)
VARIANT(9) VARIANT(10) VARIANT(11) VARIANT(12) VARIANT(13) VARIANT(14) VARIANT(15) VARIANT(16)

#pragma omp declare variant(variant_1) match(implementation = {unified_address})
static int not_required(void) { return 0; }

#pragma omp declare variant(variant_16) match(implementation = {dynamic_allocators})
static int required(void) { return 0; }

#pragma omp declare variant(variant_2) match(implementation = {vendor(ibm)})
#pragma omp declare variant(variant_3) match(device = {kind(fpga)})
#pragma omp declare variant(variant_4) match(device = {kind(host)}, user = {condition(0)})
static int unmatched(void) { return 0; }

// With no construct around the call, `kind` scores 1. With two it scores 4.
#pragma omp declare variant(variant_5) match(user = {condition(score(3) : 1)})
#pragma omp declare variant(variant_6) match(device = {kind(cpu)})
static int by_depth(void) { return 0; }

#pragma omp declare variant(variant_7) match(device = {kind(cpu)})
#pragma omp declare variant(variant_8) match(user = {condition(score(5) : 1)})
static int above_depth(void) { return 0; }

// An inner construct scores more than an outer one.
#pragma omp declare variant(variant_9) match(construct = {parallel})
#pragma omp declare variant(variant_10) match(construct = {for})
static int by_position(void) { return 0; }

// The scores of a selector's traits add up.
#pragma omp declare variant(variant_11) match(user = {condition(score(6) : 1)})
#pragma omp declare variant(variant_12) match(device = {kind(cpu)}, user = {condition(score(3) : 2)})
static int by_sum(void) { return 0; }

#pragma omp declare variant(variant_13) match(construct = {parallel, for})
#pragma omp declare variant(variant_14) match(user = {condition(score(2) : 1)})
static int by_constructs(void) { return 0; }

#pragma omp declare variant(variant_15) match(user = {condition(1)})
static int unscored(void) { return 0; }

static void show(const int *values, int count) {
  for (int i = 0; i < count; i++) printf("%d%c", values[i], i < count - 1 ? ' ' : '\n');
}

int main(void) {
  int (*base)(void) = unscored;
  int outside[] = {not_required(), unmatched(), by_depth(), above_depth(), by_position(),
                   by_sum(), by_constructs(), unscored(), base(), required()};
  int inside[5];
#pragma omp parallel num_threads(2)
#pragma omp for
  for (int i = 0; i < 1; i++) {
    inside[0] = by_depth(), inside[1] = above_depth(), inside[2] = by_position();
    inside[3] = by_sum(), inside[4] = by_constructs();
  }
  show(outside, 10);
  show(inside, 5);
  return 0;
}
