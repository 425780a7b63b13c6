// C that kernels seldom hold, and that C++ would read in another way.
#include <math.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum negative { LOWEST = -2147483647 - 1, HIGHEST = 2147483647 };
enum large { LARGEST = 4294967295u };
enum wide { WIDE = 4294967296 };
enum wide_negative { BELOW = -2147483649, ABOVE = 2147483648 };
struct flags {
  unsigned a : 3, : 2, b : 1 ? 4 : 2;
  char text[2 + 1];
  struct inner { int c : 5; short d[2]; } inner;
  union { unsigned e : 6; int all; };
  int : 0, f : 7;
};
struct __attribute__((packed)) tight { char tag; struct { char c; } in; int value; };
struct spaced { char tag; } __attribute__((aligned(16)));
struct list { struct list *next; int class, new[2]; volatile short cells[2]; long tail[]; };
union either { struct { short low, high; }; int whole; char bytes[4]; };
struct mixed { int first; union either either; int rows[2][2]; char name[3]; int last; };

#pragma omp declare target
static int twice(int n) { return 2 * n; }
static int apply(int (*function)(int), int this) { return (*function)(this) + function(1); }
static int corner(int n, int grid[n][n + 1]) { return grid[n - 1][n] + sizeof *grid; }
static int sometimes(int n) { if (n) return n; abort(); }
static int counted(void) { static int calls = 10; return ++calls; }
#pragma omp end declare target

int main(void) {
  int out[48] = {0}, n = 3, count = 0;
  struct flags flags = {5, 9, "ab", {-3, {1, 2}}, {33}, -40};
  struct tight tight = {1, {2}, 3};
#pragma omp target map(out, flags, tight, count)
  {
#define PUT(value) out[count++] = (value)
    enum negative low = LOWEST;
    enum large large = LARGEST;
    PUT(sizeof low + 10 * sizeof large + 100 * sizeof(enum wide) + 1000 * sizeof(enum wide_negative));
    PUT((low < 0) + 2 * (large > 0) + 4 * ((enum wide)-1 > 0) + 8 * ((enum wide_negative)-1 < 0));
    PUT(flags.a + flags.b + flags.inner.c + flags.e + flags.f + flags.inner.d[1]);
    flags.b += 8, flags.inner.c -= 14, flags.f = 100;
    PUT(sizeof flags + 100 * sizeof tight + 10000 * _Alignof(struct spaced) + tight.value);
    PUT(offsetof(struct list, class) + 100 * offsetof(struct flags, inner.d) + 10000 * sizeof(struct list));

    struct mixed elided = {1, 2, 3, 4, 5, 6, 7, "xyz", 8}, empty = {};
    struct mixed resumed = {.either.high = 1, 2, 3, .rows[1][1] = 4, 'p', 'q', .first = 5};
    struct mixed copied[] = {elided, [2].rows[1] = {6}, {"n"}, 7, {9}};
    union either last = {.whole = 1, .bytes = {2, 3}}, first = {{4, 5}};
    int braced = {6}, rows[][2] = {[1][1] = 1, 2, [0] = {3}}, picked[] = {[sizeof rows[0]] = 1};
    char names[][3] = {"ab", "cde", {'f'}}, boxed[] = {"gh"};
    PUT(elided.either.high + 10 * elided.rows[1][0] + 100 * elided.last + elided.name[2] + empty.last);
    PUT(resumed.either.high + 10 * resumed.rows[0][1] + 100 * resumed.first + resumed.name[1]);
    PUT(sizeof copied / sizeof *copied + 10 * copied[0].last + 100 * copied[2].rows[1][0]);
    PUT(copied[2].name[0] + 1000 * copied[2].last + 10000 * copied[3].first);
    PUT(last.bytes[1] + 10 * first.high + 100 * braced + 1000 * rows[2][0] + 10000 * rows[0][0]);
    PUT(sizeof rows + 100 * sizeof picked + 10000 * sizeof names + names[1][2] + sizeof boxed);

    int a = 7, b = -2, *p = out, M_TAU = 6, MY_NAME = 1, template = 2;
    _Bool truth = 0;
    void *bytes = names;
    PUT(a - (b - 1) - -b + - -a + +(+b) - (-(-b)) + a / (b * 2) + a % (b - 2) * (a >> 1 << 2));
    PUT((a & (b | 1)) + ((a ^ b) & 12) + (a == (b < 0)) + ((a || b) && 0) + !(a < b) + ~(a + b));
    PUT((a ? b : 0) ? (a, b) : (a = 1));
    PUT((a > 0 ? b : a) * 2 + (a ? b ? 1 : 2 : 3) + (0 ?: a) + (a += 2) * (b -= 1));
    truth += 2, truth |= 4;
    PUT(truth + M_TAU + MY_NAME + template + (&*p == &p[0]) + (bytes == names) + (p != 0));
    PUT(*(char *)(bytes + 4) + *(char *)(3 + bytes) + (bytes + 5 - bytes) + *(char *)(bytes + 2 - 1));
    PUT(sizeof 'a' + sizeof("ab" "c") + sizeof __func__ + _Alignof(long) + sizeof(a < b) + ("xy")[1]);
    PUT(apply(twice, 4) + apply(&twice, 5) + sometimes(3) + counted() + counted());
    struct inner made = (struct inner){.d[1] = 4};
    PUT(made.d[1] + ({ int inner = a; inner * 2; }));

    int grid[n][n + 1], (*row)[n + 1] = grid;
    typedef short cells[n][2];
    cells table;
    const int fixed = 2;
    long folded[fixed][3];
    for (int i = 0; i < n * (n + 1); i++) grid[i / (n + 1)][i % (n + 1)] = i;
    n++;
    PUT(corner(3, grid) + (*(row + 2))[1] + (1 + row)[0][2] + (*(row + 2 - 1))[0] + 1 [grid][3]);
    PUT(sizeof grid + sizeof table + sizeof(cells) + sizeof(char[n][fixed]) + sizeof folded);
    _Alignas(64) char aligned[3] = "a";
    char attributed __attribute__((aligned(32))) = 1;
    PUT((uintptr_t)aligned % 64 + (uintptr_t)&attributed % 32 + attributed);

    PUT(__builtin_popcount(a) + __builtin_clz(a) + __builtin_expect(b, 0) + abs(b) + labs(-4));
    PUT(!!isnan(NAN) + 2 * !!isinf(-HUGE_VAL) + 4 * !!isfinite(1.0f) + 8 * !!signbit(-0.0));
    PUT(sqrt(a) * 10 + fabsf(b) + __builtin_fabs(-2.5) * 2 + pow(2, 3) + (sizeof sqrt(1.0f) == 8));

    int rounds = 0;
    for (;;)
      if (++rounds > 2) break;
    for (a = 0, b = 9; a < b;) a += 2, b--;
    for (int i = 0, j = 5; i < j; i++, j--) rounds += j;
    do rounds *= 2; while (rounds < 50);
    switch (a) {
      int skipped;
    case sizeof(int) + 2: skipped = 1; int late = 4; rounds += late + skipped;
    case 'a': if (rounds) goto delete; else rounds = 0;
    default: rounds = -1;
    }
  delete:
    PUT(rounds);
  }
  for (int i = 0; i < count; i++) printf("%d%c", out[i], i % 9 < 8 ? ' ' : '\n');
  printf("%d %d %d\n", flags.b, flags.inner.c, flags.f);
  return 0;
}
