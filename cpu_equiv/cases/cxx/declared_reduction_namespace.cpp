// A reduction is found by its qualified name, and by the namespace of its item's type.
#include <stdio.h>

namespace bits {
struct Set {
  unsigned members;
};
#pragma omp declare reduction(join : Set : omp_out.members |= omp_in.members) initializer(omp_priv = {0})
#pragma omp declare reduction(join : int : omp_out ^= omp_in) initializer(omp_priv = 0)
} // namespace bits

int main() {
  bits::Set set = {1u << 20};
  int parity = 0;
#pragma omp parallel for reduction(join : set) reduction(bits::join : parity)
  for (int i = 0; i < 10; i++) {
    set.members |= 1u << i;
    parity ^= i * 3;
  }
  printf("%x %d\n", set.members, parity);
}
