// The first declaration's initialiser reaches a timer through two calls.
#include <time.h>

static double now(void) { return (double)clock() / CLOCKS_PER_SEC; }
static double start_timer(void) { return now(); }

int main(void) {
  const int expected = 2;
  double start = start_timer();
  int x = 1;
#pragma omp target map(tofrom : x)
  x++;
  return x != expected || now() < start;
}
