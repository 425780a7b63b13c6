// A reduction declared in a function template is instantiated with it.
#include <stdio.h>

template <class T> T multiply(T factor, int count) {
#pragma omp declare reduction(times : T : omp_out *= omp_in) initializer(omp_priv = T(1))
  T product = 3;
#pragma omp parallel for reduction(times : product)
  for (int i = 0; i < count; i++) product *= factor;
  return product;
}

int main() { printf("%ld %g\n", multiply(2L, 20), multiply(0.5, 4)); }
