// The order of a floating-point sum is free, so its last digits are too.
// layers: rtol = 1e-5
#include <stdio.h>

int main(void) {
  double harmonic = 0.25, growth = 2;
  float mean = 0;
  long double exact = 1;
#pragma omp parallel for reduction(+ : harmonic, mean, exact) reduction(* : growth) schedule(dynamic, 7)
  for (int i = 1; i <= 100; i++) {
    harmonic += 1.0 / i, mean += i / 100.0f, exact += 0.5L * i;
    growth *= 1 + 1.0 / i;
  }
  printf("%.15g %.8g %.15g %Lg\n", harmonic, mean, growth, exact);
  return 0;
}
