// Regions that use their function's own types, in each way that C can spell them.
#include <assert.h>
#include <complex.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
typedef int number;
int shadowed = 5;
static int twice(x) register int x; { return 2 * x; }
static long old_style(n, scale, out) int n; float scale; long out[]; {
  register long sum = 0;
  register int i;
#pragma omp parallel for reduction(+ : sum)
  for (i = 0; i < n; i++) sum += out[i] = i * scale;
  return sum;
}
static int add_all(int count, ...) {
  va_list list;
  int sum = 0;
  va_start(list, count);
#pragma omp parallel
#pragma omp single
  while (count--) sum += va_arg(list, int);
  va_end(list);
  return sum;
}
static double grid_sum(int rows, int columns, double grid[rows][columns]) {
  typedef double row[columns];
  double sum = 0;
  row scratch;
  columns = 0;  // The types keep their lengths.
#pragma omp parallel for private(scratch) reduction(+ : sum)
  for (row *at = grid; at < grid + rows; at++) {
    row own;
    memcpy(scratch, *at, sizeof scratch);
    memcpy(own, scratch, sizeof(row));
    for (size_t c = 0; c < sizeof own / sizeof *own; c++) sum += own[c];
  }
  return sum;
}
int main(void) {
  enum colour { RED = 3, GREEN, BLUE = GREEN * 2 } colour = GREEN;
  enum { SIZE = 4 };
  struct tail;
  struct head { struct tail *tail; int values[SIZE]; };
  struct tail { struct head head; union { int i; char c; }; unsigned bits : 3; } tail = {{&tail, {1, 2, 3, 4}}, {7}, 5};
  struct { short a, b; } pair = {1, 2}, pairs[2] = {{3, 4}, {5, 6}};
  typedef struct { double x; } number;
  const number half = {0.5};
  static const char text[] = "text";
  int designated[] = {[5] = 1};
  __typeof__(pair) *pointer = &pairs[1];
  __auto_type inferred = 7L;
  int (*call)(int) = twice;
  double complex z = 1;
  _Alignas(128) char aligned[3];
  int misaligned = 0;
  long result = 0;
  extern int shadowed;
  int twice(int);
#pragma omp parallel num_threads(3) firstprivate(pair, half, tail, text) private(aligned) reduction(+ : result, misaligned) reduction(* : z)
  {
    enum colour other = BLUE;
    struct head *head = &tail.head.tail->head;
    number scaled = (number){half.x * 4};
    pair.a += ({ int shadowed = colour; shadowed + other; });
    assert(strcmp(__func__, "main") == 0 && !isnan(scaled.x));
    misaligned += (size_t)aligned % 128 != 0;
    z *= I;
    result += pair.a + head->values[SIZE - 1] + tail.i + tail.bits + scaled.x + text[1] + pointer->b;
    result += sizeof designated + inferred + call(1) + twice(shadowed) + _Generic(inferred, long: 1, default: 0);
    {
      struct head { char other; } inner = {1};
#pragma omp task shared(result) if (0)
      result += inner.other + head->values[0] + sizeof(struct head);
    }
  }
  long out[5];
  double grid[3][2] = {{1, 2}, {3, 4}, {5, 6}};
  printf("%ld %d %d %g %d\n", result, pair.a, misaligned, cimag(z), __LINE__);
  printf("%ld %d %g\n", old_style(5, 2.5, out), add_all(3, 1, 2, 3), grid_sum(3, 2, grid));
  return 0;
}
