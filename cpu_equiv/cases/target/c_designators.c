// Designators of several steps, left-out braces and unions put each value in its place in a kernel.
#include <stddef.h>
#include <stdio.h>

struct point { int x, y; };
struct shape {
  int id;
  unsigned : 3;
  unsigned small : 4, : 0, wide : 9;
  struct { int u; union { int v; short halves[2]; }; };
  struct point corners[3];
  union { char first; int second; struct point third; } any;
  int last;
};
struct label { char text[3]; unsigned char more[4]; int after; };
struct bits { struct { unsigned inner : 2; } nested; signed flag : 1 ? 3 : 5; unsigned rest : 6; };
struct __attribute__((packed)) tight { char tag; int value; };
struct mixed { char a; short b; char c; long d; float e[3]; };

enum { PAIR = 1, MIXED = sizeof(struct mixed), POINTERS = sizeof(char *[3]), SHORTS = sizeof(short[2][5]) };
enum negative { LOWEST = -2147483647 - 1, HIGHEST = 2147483647 };
enum minus_one { BELOW = -1, ZERO };

#pragma omp declare target
static long digest(const int *values, int count) {
  long total = 0;
  for (int i = 0; i < count; i++) total = total * 10 + values[i];
  return total;
}
static long corners(const struct shape *s) {
  long total = 0;
  for (int i = 0; i < 3; i++) total = total * 100 + 10 * s->corners[i].x + s->corners[i].y;
  return total;
}
#pragma omp end declare target

int main(void) {
  long out[24];
  struct bits bits = {{1}, -2, 33};
  struct tight tight[2] = {{1, 1000}, {2, 2000}};
  enum negative extreme = LOWEST;
  enum minus_one below = BELOW;
#pragma omp target map(from : out) map(bits, tight)
  {
    static const int table[3] = {0, 1, 2};
    struct point origin = {3, 4};
    struct shape flat = {1, 2, 300, 4, 5, 6, 7, 8, 9, 1, 2, 'c', 3};
    struct shape named = {.v = 7, {origin, [2].y = 1}, .u = 2, .any.first = 1, .any.second = 600, 5};
    struct shape halves = {.halves[1] = 6, 1, 2, .corners = {[2] = origin, [0] = {.y = 9}}, {.third = {1, 2}}};
    struct shape deep = {.corners[PAIR].y = 5, 6, 7, .any.third.y = 8, 9};
    int cube[2][3][2] = {[1][2][0] = 1, 2, [0][1] = {3}, 4, 5, 6, [1][sizeof table[0] / 4][1] = 7};
    struct point open[] = {1, 2, origin, [4].y = 5, 6};
    struct label labels[] = {"abc", "de", 1, {"f", {"ghij"}, 2}, [3].more = "k"};
    char words[][4] = {"one", "four", {'x'}, [4] = "z"}, braced[] = {"five"};
    const char *names[] = {"ab", "cde", [3] = "f"};
    int scalar = {8}, again[3] = {1, 2, 3, [1] = 9};
    out[0] = flat.id + 10 * flat.small + 100 * flat.wide + 100000 * flat.u + 1000000 * flat.v;
    out[1] = corners(&flat);
    out[2] = flat.any.first + 1000 * flat.last;
    out[3] = named.v + 10 * named.u + 100 * named.any.second + 100000 * named.last;
    out[4] = corners(&named);
    out[5] = halves.halves[1] + 10 * halves.any.third.y + 100 * halves.last;
    out[6] = corners(&halves);
    out[7] = corners(&deep) * 100 + deep.any.third.y * 10 + deep.last;
    out[8] = digest(cube[0][0], 2) + 100 * digest(cube[0][1], 2) + 10000 * digest(cube[0][2], 2);
    out[9] = digest(cube[1][0], 2) + 100 * digest(cube[1][1], 2) + 10000 * digest(cube[1][2], 2);
    out[10] = sizeof open + 100 * open[1].y + 1000 * open[4].y + 10000 * open[5].x + open[3].x;
    out[11] = sizeof labels + 100 * labels[1].after + 1000 * labels[0].after;
    out[12] = labels[0].text[2] + labels[0].more[2] + 1000 * labels[1].more[3] + 1000000 * labels[3].more[0];
    out[13] = sizeof words + 100 * words[1][3] + 100000 * words[2][0] + words[3][0];
    out[14] = sizeof braced + 10 * sizeof names + 1000 * names[1][2] + !names[2];
    out[15] = scalar + 10 * digest(again, 3) + 10000 * table[2];
    out[16] = MIXED + 100 * POINTERS + 10000 * SHORTS;
    out[17] = offsetof(struct shape, any.third.y) + 100 * offsetof(struct mixed, e);
    out[18] = bits.nested.inner + 10 * bits.flag + 100 * bits.rest;
    out[19] = sizeof tight + tight[1].value;
    out[20] = sizeof extreme + 10 * (extreme < 0) + 100 * (below < 0) + 1000 * sizeof below;
    origin = (struct point){.y = 2}, flat = (struct shape){.corners[2].x = 3, 4};
    out[21] = origin.y + 10 * flat.corners[2].y;
    out[22] = sizeof "a\\b" + 10 * sizeof("\x41" "\101\0") + 100 * '\0' + 1000 * '\x7f';
    out[23] = _Alignof(struct mixed) + 10 * _Alignof(short[3]) + 100 * _Alignof(struct tight);
    bits.flag = 3, bits.rest += 40, tight[0].value++;
  }
  for (int i = 0; i < 24; i++) printf("%ld%c", out[i], i % 6 < 5 ? ' ' : '\n');
  printf("%d %d %d\n", bits.flag, bits.rest, tight[0].value);
  return 0;
}
