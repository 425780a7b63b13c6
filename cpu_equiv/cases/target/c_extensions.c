// GNU C's expressions, and the corners where C and C++ differ, keep their meaning in a kernel.
#include <stddef.h>
#include <stdio.h>
#include <string.h>

struct shape { char tag; union { int side; float radius; }; struct { short x, y; } at; };
struct __attribute__((packed)) wire { char tag; int length; };
typedef const int fixed;

#pragma omp declare target
int offset = 7;
static int name_length(void) { return sizeof __func__ + (__func__[0] == 'n'); }
#pragma omp end declare target

int main(void) {
  int out[12], width = 3;
  const struct wire wire = {1, 70000};
#pragma omp target map(from : out) map(wire)
  {
    extern int offset;
    typedef int triple[3];
    triple rows[2] = {{1, 2, 3}, {4, 5, 6}};
    struct shape shape = {.side = 5, .at.y = 9};
    fixed zero = 0;
    volatile int changing = 4;
    void *start = rows, *end = &rows[1][2];
    int(*whole)[3] = &rows[1], grid[2][width], (*row)[width] = grid;
    out[0] = (zero ?: 8) + (changing++ ?: 100) + offset;
    out[1] = ({ int twice = 2 * changing; twice + 1; });
    out[2] = end - start;
    out[3] = *(int *)(start + 8) + 10 * *(int *)(end - 4);
    out[4] = (*whole)[1] + sizeof "text" + sizeof 'c';
    out[5] = offsetof(struct shape, at.y) + 100 * offsetof(struct wire, length);
    out[6] = shape.side + shape.at.x + 10 * shape.at.y;
    out[7] = wire.length + sizeof wire;
    out[8] = name_length();
    for (int i = 0; i < 2 * width; i++) grid[i / width][i % width] = 10 * i;
    out[9] = (*(row + 1))[2] + (*row)[1];
    out[10] = sizeof grid + sizeof *row;
    int class = 2, new = 3;
    { ; }
    out[11] = class * new;
  }
  for (int i = 0; i < 12; i++) printf("%d%c", out[i], i < 11 ? ' ' : '\n');
  return 0;
}
