// A declared reduction starts from its initialiser, or from zero, and folds with its combiner.
#include <stdio.h>

struct range { int low, high; };
struct tally { int count; long sum; };

static void start_like(struct range *copy, const struct range *original) { *copy = *original; }
static void widen(struct range *into, const struct range *from) {
  if (from->low < into->low) into->low = from->low;
  if (from->high > into->high) into->high = from->high;
}
#pragma omp declare reduction(hull : struct range : widen(&omp_out, &omp_in)) initializer(start_like(&omp_priv, &omp_orig))
#pragma omp declare reduction(merge : struct tally : (omp_out.count += omp_in.count, omp_out.sum += omp_in.sum))
#pragma omp declare reduction(times : int, long : omp_out *= omp_in) initializer(omp_priv = 1)

int main(void) {
  struct range range = {15, 16};
  struct tally tally = {100, 1000};
  long product = 2;
#pragma omp parallel for num_threads(3) reduction(hull : range) reduction(merge : tally) reduction(times : product)
  for (int i = 1; i <= 6; i++) {
    widen(&range, &(struct range){10 + i, 20 + i});
    tally.count++, tally.sum += i, product *= i;
  }
  printf("%d..%d %d %ld %ld\n", range.low, range.high, tally.count, tally.sum, product);
  return 0;
}
