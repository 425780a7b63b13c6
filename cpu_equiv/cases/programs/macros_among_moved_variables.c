// Macros keep their meaning when the variables in and around them move into a region's function.
#include <assert.h>
#include <ctype.h>
#include <stdatomic.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <tgmath.h>

#include "macros_among_moved_variables.h"
#include "macros_among_moved_variables.h"

#define NOTHING
#define ONE 1
#define SUM total
#define PLUS +
#define PLUS_ONE + 1
#define OPEN (
#define CLOSE )
#define SAME(x) x
#define TWICE(x) (2 * (x))
#define ALIAS TWICE
#define PICK(name) name
#define ADD(a, b) a + b
#define LINE() __LINE__
#define QUOTE(x) #x
#define TEXT(x) QUOTE(x)
#define BUMP total++;
#define DO(text) _Pragma(#text)

static int scale(int n) { return 100 * n; }
static int shift = 7;

// A name is a macro only between its definition and its removal.
static void redefined(int step, int late, int *out) {
#pragma omp parallel num_threads(2) firstprivate(late)
#pragma omp master
  {
    out[0] = late + step;
#define late (step * 10)
    out[1] = late + step;
#undef late
#pragma omp task
    out[2] = late - step;
  }
}

int main(void) {
  int total = 0, step = 3, out[36] = {0}, n = 0, TWICE = 5, late = 11;
  struct pair { int low, step; } pair = {4, 9};
  char word[] = "b7";
#pragma omp parallel num_threads(2) firstprivate(step, shift) reduction(+ : total)
#pragma omp single
  {
    out[n++] = step PLUS step;
    out[n++] = step PLUS_ONE + step PLUS_ONE + 1 + step;
    out[n++] = ADD(step, step) + step + ADD(1, step) + step + ONE;
    out[n++] = OPEN step + ONE CLOSE * step + OPEN step CLOSE;
    out[n++] = NOTHING step NOTHING * NOTHING NOTHING shift NOTHING;
    NOTHING out[n++] = SAME() step SAME(- -) SAME(-)SAME(-)step; NOTHING
    out[n++] = TWICE + TWICE(step) * TWICE;
    out[n++] = ALIAS(step) + PICK(TWICE)(shift) + PICK(scale)(step) + SAME(SAME(step));
    out[n++] = TWICE /* its arguments follow */
        (step +
         /* a comment, with ) */ shift) - step;
    out[n++] = TWICE
        + step;
    out[n++] = ADD(step, // a comment inside a use
                   shift) * 2;
    out[n++] = SAME(pair.step) * SAME(step) + SAME(pair).low;
    out[n++] = (int)strlen(QUOTE(step + shift)) + step;
    out[n++] = LINE() + __LINE__ + step;
    out[n++] = SAME(step +
                    0) + __LINE__;
    out[n++] = TEXT(__LINE__)[1] - '0' + !!strstr(__FILE__, "moved_variables.c");
    out[n++] = !!isdigit(word[step - 2]) + 2 * !!isalpha(word[step - 3]) + INT8_MAX;
    out[n++] = offsetof(struct pair, step) + step;
    out[n++] = FROM_HEADER(step) + twice_in_header(shift);
    assert(step == 3 && pair.step == 9 && late > step);
    SUM += ONE; BUMP BUMP SUM += step;
    out[n++] = st\
ep + \
      shift;
#if 0
    out[n++] = TWICE(step, (
#elif ONE
    out[n++] = -step;
#else
    out[n++] = SAME(
#endif
  }

  // Each compiler has its own expansions of these headers' macros, which no other can read. So a
  // source-to-source compiler must keep them as they are, whatever it does to their neighbours.
  atomic_int counter = 0;
  double real = 16;
#pragma omp parallel num_threads(2) firstprivate(step)
#pragma omp single
  {
    atomic_fetch_add(&counter, step);
    atomic_fetch_add(&counter, ONE); SUM++;
    SUM++; atomic_fetch_add(&counter, 1);
    if (TWICE(step) > 0) atomic_fetch_add(&counter, 2), SUM += (step);
    if (SUM) { atomic_fetch_add(&counter, step); } else { SUM = step; }
    out[n++] = (TWICE(step)) * (int)(sqrt(real)) - (SAME(step)) - (SAME(shift));
    out[n++] = (step ? TWICE(step) : 0) + (step ? sqrt(real) : TWICE(shift)) + (SUM > 0);
    out[n++] = (ADD(step, 1) + ADD(2, step) + ONE) / scale(ONE) + scale(fabs(-real)) / SAME(step);
    out[n++] = scale(sqrt(real +
                          9)) + scale(TWICE(
                              step));
    out[n++] = scale(SAME(step) NOTHING) + scale(sqrt
                                                 (real));
  }
  out[n++] = (TWICE(step)) + (atomic_load(&counter)) + (__LINE__) + (int)(sqrt(real));

  redefined(step, late, out + n);
  n += 3;
  for (int i = 0; i < n; i++) printf("%d%c", out[i], i % 12 < 11 && i < n - 1 ? ' ' : '\n');

  /* This comment ends
     on a directive's line. */ #pragma omp parallel for reduction(+ : total) /* and one
     starts on it */ num_threads(2)
  for (int i = 0; i < TWICE(step); i += ONE) SUM += i;
  DO(omp parallel for reduction(+ : total)) for (int i = ONE; i < step; i++) BUMP
#pragma omp parallel num_threads(2)
#pragma omp single
#pragma GCC diagnostic push
  {
#pragma GCC diagnostic ignored "-Wunused-variable"
    int unused;
    DO(GCC diagnostic ignored "-Wparentheses") total += step;
#pragma GCC unroll 2
    for (int i = 0; i < 4; i++) total += i;
  }
#pragma GCC diagnostic pop
#line 500
#pragma omp parallel num_threads(2) reduction(max : late)
  late = __LINE__ + SAME(step);
#line 600 "renamed.c"
#pragma omp parallel num_threads(2) reduction(max : n)
  n = __LINE__ + sizeof __FILE__;
  printf("%d %d %d\n", total, late, n);
  return 0;
}
