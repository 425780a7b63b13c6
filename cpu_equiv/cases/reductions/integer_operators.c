// Every operator starts from its identity and folds in the original value once.
#include <omp.h>
#include <stdio.h>

int main(void) {
  int sum = 7, difference = 100, product = 3, all = 1, not_all = 1, any = 0, none = 0;
  unsigned mask = 0xfffffff7, bits = 0x100, parity = 0x55;
#pragma omp parallel for num_threads(4) reduction(+ : sum) reduction(- : difference) \
    reduction(* : product) reduction(&& : all, not_all) reduction(|| : any, none) \
    reduction(& : mask) reduction(| : bits) reduction(^ : parity)
  for (int i = 1; i <= 6; i++) {
    sum += i, difference -= i, product *= i;
    all = all && 2 * i, not_all = not_all && i != 3;
    any = any || i == 5, none = none || i > 6;
    mask &= ~(16u << i), bits |= 3u << i / 2, parity ^= 3 * i;
  }
  printf("%d %d %d, %d %d %d %d, %x %x %x\n", sum, difference, product, all, not_all, any, none, mask, bits, parity);
  all = 2, any = 4;
#pragma omp parallel num_threads(2) reduction(&& : all) reduction(|| : any)
  all = 4 << omp_get_thread_num(), any = 8;
  printf("logical, not bitwise: %d %d\n", all, any);
  return 0;
}
