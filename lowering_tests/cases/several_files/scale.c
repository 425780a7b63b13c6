// Its region stands on the same line as the first one of shift.c.
#include "vectors.h"

void scale(real *values, int n, real factor) {
#pragma omp target teams distribute parallel for map(tofrom : values[0 : n])
  for (int i = 0; i < n; i++) values[i] *= factor;
}
