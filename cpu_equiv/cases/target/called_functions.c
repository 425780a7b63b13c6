// Functions that a region calls are built for the device too, with C's rules and its library.
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct { int quotient, remainder; } division;
enum { BASE = 7 };

static division divide(int value) { return (division){.quotient = value / BASE, .remainder = value % BASE}; }
static int digit_sum(int value) { return value ? divide(value).remainder + digit_sum(divide(value).quotient) : 0; }
static void store(void *place, double value) {
  double *new = place;
  *new = value + sizeof('a');
}

int main(void) {
  double out[4];
#pragma omp target teams distribute parallel for map(from : out)
  for (int i = 0; i < 4; i++) {
    float class = 16.0f * i * i;
    store(&out[i], digit_sum(100 * i) + sqrt(class) + fabs(-0.5) + abs(-i));
  }
  printf("%g %g %g %g\n", out[0], out[1], out[2], out[3]);
  return 0;
}
