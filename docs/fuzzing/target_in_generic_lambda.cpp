// Found by layers fuzz. cxx_reduction: construct target teams distribute parallel for, reached as dependent type
#include <stdio.h>
int main(void) {
  using T = int;
  struct Tag { typedef T type; };
  [](auto tag) {
  typename decltype(tag)::type x = 7;
#pragma omp target teams distribute parallel for num_teams(2) reduction(+: x) map(tofrom: x)
  for (int i = 0; i < 3; i++) x += i + 1;
  printf("%d\n", x);
  }(Tag());
  return 0;
}
