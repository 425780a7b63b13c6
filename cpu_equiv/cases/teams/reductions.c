// Each operator reduces across warps and teams, with a last warp that is only partly filled.
#include <stdio.h>

int main(void) {
  int sum = 7, high = -1000, all = 1, any = 0;
  long product = 3, low = 1L << 50;
  unsigned mask = ~8u, bits = 1u << 31, parity = 0x55;
  double real = 0.5;
  float top = -1e9f;
#pragma omp target teams distribute parallel for num_teams(3) num_threads(37) \
    map(tofrom : sum, high, all, any, product, low, mask, bits, parity, real, top) \
    reduction(+ : sum, real) reduction(* : product) reduction(max : high, top) reduction(min : low) \
    reduction(&& : all) reduction(|| : any) reduction(& : mask) reduction(| : bits) reduction(^ : parity)
  for (int i = 1; i <= 200; i++) {
    sum += i, real += 0.25 * i, product *= i % 40 ? 1 : 2;
    if (-i > high) high = -i;
    if (-0.5f * i > top) top = -0.5f * i;
    if ((1L << 40) + i < low) low = (1L << 40) + i;
    all = all && i, any = any || i == 111;
    mask &= ~(16u << i % 7), bits |= 1u << i % 11, parity ^= 3 * i;
  }
  printf("%d %g %ld, %d %g %ld, %d %d, %x %x %x\n", sum, real, product, high, top, low, all, any, mask, bits, parity);
  return 0;
}
