// A file without main neither starts nor ends the runtime.
#include "vectors.h"

void shift(real *values, int n, real offset) {
#pragma omp target teams distribute parallel for map(tofrom : values[0 : n])
  for (int i = 0; i < n; i++) values[i] += offset;
}

real total(const real *values, int n) {
  real sum = 0;
#pragma omp target teams distribute parallel for map(to : values[0 : n]) reduction(+ : sum)
  for (int i = 0; i < n; i++) sum += values[i];
  return sum;
}
