/* C that means something else, or nothing, in C++. */
#include <assert.h>
#include <float.h>
#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#include "check.h"

typedef enum { RED = 2, BLUE } colour;
typedef struct {
  unsigned low : 3, high : 5;
  union {
    float real;
    int32_t bits;
  };
  int class[3];
} packet;

static const int primes[] = {[2] = 5, [0] = 2, 3};

static int fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }

static int twice(int x) { return 2 * x; }

static int trace(int n, int matrix[n][n]) {
  int sum = 0;
  for (int i = 0; i < n; i++) sum += matrix[i][i];
  return sum;
}

static int jump(int x) {
  if (x) goto done;
  int skipped = 4;
  x = skipped;
done:
  switch (x) {
    case 4:;
      int this = 1;
      return this;
    default:
      return 2;
  }
}

int main(void) {
  const int side = 3;
  int out[10], square[side][side];
  double root;
  packet given = {.high = 9, .bits = 7, {1, 2}};
  for (int i = 0; i < 9; i++) square[i / 3][i % 3] = i;
#pragma omp target map(from : out, root)
  {
    float two = 2;
    root = fmin(sqrt(two), DBL_MAX);
    colour new = RED;
    new++;
    out[0] = new + sizeof 'a' + sizeof(1 < 2);
    void *untyped = given.class;
    int *typed = untyped;
    out[1] = typed[1] + given.high + given.bits + (untyped == given.class);
    char narrow[] = {out[1], 'b', 0}, text[8] = "abc";
    out[2] = strlen(text) + sizeof narrow + narrow[0];
    int (*pick)(int) = out[0] ? twice : fibonacci;
    out[3] = pick(4) + fibonacci(7);
    out[4] = trace(side, square);
    out[5] = jump(0) * 10 + jump(1);
    out[6] = primes[1] + primes[2] + sizeof primes;
    packet made = (packet){.class[2] = 6};
    out[7] = made.class[2] + made.low + ({ int inner = 3; inner * inner; });
    bool truth = 5;
    out[8] = truth + (isnan(NAN) != 0) + abs(-2);
    int sized[out[8]];
    out[9] = sizeof sized;
    assert(out[9] > 0);
  }
  CHECK(root, sqrt(2.0));
  int wanted[] = {11, 19, 25, 21, 12, 12, 20, 15, 4, 16};
  for (int i = 0; i < 10; i++) CHECK(out[i], wanted[i]);
  return report();
}
