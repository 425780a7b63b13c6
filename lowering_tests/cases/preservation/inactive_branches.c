// Every arm that isn't compiled survives, whatever it holds.
#include <stdio.h>

#ifdef USE_DOUBLE
typedef double real;
#elif defined(USE_HALF)
#error "not yet"
#else
typedef float real;
#endif

void report(real *a, int n) {
#ifdef OUTPUT
  printf("before\n");
#if OUTPUT > 1
  printf("%d values\n", n);
#endif
#endif
#pragma omp target teams distribute parallel for map(tofrom : a[0 : n])
  for (int i = 0; i < n; i++) {
#ifdef CLAMP
    if (a[i] < 0) a[i] = 0;
#endif
    a[i] *= 2;
  }
#ifndef _OPENMP
  printf("serial\n");
#endif
}
