// Values on the far side of zero expose an identity of zero, or of the wrong type.
#include <limits.h>
#include <stdio.h>

typedef unsigned short count;

int main(void) {
  int high = -1000, low = 1000, kept_high = 50, kept_low = -50;
  long wide_high = LONG_MIN, wide_low = LONG_MAX;
  count few = 65535;
  double top = -1e300, bottom = 1e300;
  float single_top = -1e30f, single_bottom = 1e30f;
#pragma omp parallel for num_threads(4) reduction(max : high, kept_high, wide_high, top, single_top) \
    reduction(min : low, kept_low, wide_low, few, bottom, single_bottom)
  for (int i = 1; i <= 3; i++) {
    if (-i > high) high = -i;
    if (i < low) low = i;
    if (i > kept_high) kept_high = i;
    if (i < kept_low) kept_low = i;
    if (-(i * 1L << 40) > wide_high) wide_high = -(i * 1L << 40);
    if (i * 1L << 40 < wide_low) wide_low = i * 1L << 40;
    if (40000 + i < few) few = 40000 + i;
    if (-1e200 * i > top) top = -1e200 * i;
    if (1e200 * i < bottom) bottom = 1e200 * i;
    if (-1e20f * i > single_top) single_top = -1e20f * i;
    if (1e20f * i < single_bottom) single_bottom = 1e20f * i;
  }
  printf("%d %d %d %d %ld %ld %d\n", high, low, kept_high, kept_low, wide_high, wide_low, few);
  printf("%g %g %g %g\n", top, bottom, single_top, single_bottom);
  return 0;
}
