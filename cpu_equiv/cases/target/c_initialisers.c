// Initialisers and expressions that C++ reads differently keep their C meaning in a kernel.
#include <math.h>
#include <stdio.h>

struct inner { char name[4]; int pair[2]; };
struct outer { int id; struct inner parts[2]; union { int whole; unsigned char bytes[4]; } word; unsigned bits : 3; };

int main(void) {
  long out[12];
#pragma omp target map(from : out)
  {
    struct outer a = {.word.bytes = {1, 1, 1, 1}, .parts[1] = {"xyz", {[1] = 7}}, .id = 3.9, .bits = 5};
    struct outer b = {1, "ab", 2, 3, {"cd"}, 9}, *link = &b;
    int sparse[] = {4, [3] = 5, 6}, grid[2][3] = {1, 2, 3, 4};
    char text[] = "hi" "\n", exact[2] = "ok";
    int literal[] = {11, 12}, counter = 0;
    void *untyped = sparse;
    const int *typed = untyped;
    _Bool flag = 0.5;
    out[0] = a.id + a.word.whole + a.bits;
    out[1] = a.parts[1].name[2] + a.parts[1].pair[1] + a.parts[0].pair[0];
    out[2] = 100 * b.parts[0].pair[1] + b.parts[1].name[1] + b.word.whole;
    out[3] = sizeof sparse + sparse[4] + sparse[1] + grid[1][0] + grid[1][2];
    out[4] = sizeof text + text[2] + exact[1];
    out[5] = literal[1] + typed[3] + 2[sparse];
    out[6] = (flag += 2) + sizeof(counter < 1) + sizeof(counter ? text[0] : exact[0]);
    out[7] = (counter++, counter += 2) ? -7 / 2 + -7 % 2 + (~counter & 0xF) : 0;
    out[8] = (unsigned char)300 + (1 ? -1 : 0u) / 65536 + !counter + _Alignof(long);
    out[9] = flag + 010 + 'a' + 1e2f + 0x1p3;
    b = a, a.parts[0] = (struct inner){.pair = {1, 2}};
    out[10] = link->parts[1].pair[1] + a.parts[0].pair[1];
    out[11] = &grid[1][1] - &grid[1][0] + floor(2.5f) + pow(2, counter);
  }
  for (int i = 0; i < 12; i++) printf("%ld%c", out[i], i < 11 ? ' ' : '\n');
  return 0;
}
