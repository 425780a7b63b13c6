// Of the variants that match, the one with the highest score wins.
#include <stdio.h>

#define VARIANT(n) static int variant_##n(void) { return n; }
VARIANT(1) VARIANT(2) VARIANT(3) VARIANT(4) VARIANT(5) VARIANT(6) VARIANT(7) VARIANT(8) VARIANT(9)

#pragma omp declare variant(variant_1) match(user = {condition(score(3) : 1)})
#pragma omp declare variant(variant_2) match(user = {condition(score(4) : 2 > 1)})
#pragma omp declare variant(variant_3) match(user = {condition(score(9) : 0)})
static int by_score(void) { return 0; }

// With one construct around the call, `parallel` scores 1 and `kind` scores 2.
#pragma omp declare variant(variant_4) match(construct = {parallel})
#pragma omp declare variant(variant_5) match(device = {kind(host)})
static int by_device(void) { return 0; }

#pragma omp declare variant(variant_6) match(construct = {for, parallel})
#pragma omp declare variant(variant_7) match(construct = {teams})
#pragma omp declare variant(variant_8) match(implementation = {vendor(cray)})
static int unmatched(void) { return 0; }

#pragma omp declare variant(variant_9) match(construct = {target})
static int by_target(void) { return 0; }

int main(void) {
  int results[5] = {by_score(), by_target()};
#pragma omp parallel num_threads(1)
  results[2] = by_device();
#pragma omp parallel for
  for (int i = 3; i < 4; i++) results[i] = unmatched();
#pragma omp target map(results)
  results[4] = by_target();
  for (int i = 0; i < 5; i++) printf("%d%c", results[i], i < 4 ? ' ' : '\n');
  return 0;
}
