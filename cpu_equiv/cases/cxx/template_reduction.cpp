// Each instance of a template gets the identity of its own type.
#include <stdio.h>

template <class T, int Count> T find_largest(const T (&values)[Count]) {
  T largest = values[0];
#pragma omp parallel for reduction(max : largest)
  for (int i = 0; i < Count; i++)
    if (values[i] > largest) largest = values[i];
  return largest;
}

int main() {
  const int negative[] = {-9, -4, -7};
  const double reals[] = {-2.5, -0.25};
  const unsigned char bytes[] = {3, 200, 17, 90};
  printf("%d %g %d\n", find_largest(negative), find_largest(reals), find_largest(bytes));
}
