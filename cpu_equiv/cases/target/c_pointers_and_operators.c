// In a kernel, pointers step by the size of what they point at, and operators keep their grouping.
#include <stdio.h>

typedef int (*operation)(int, int);

#pragma omp declare target
static int minus(int a, int b) { return a - b; }
static int times(int a, int b) { return a * b; }
static void *same(void *p) { return p; }
static int corner(int rows, int columns, int grid[rows][columns]) { return grid[rows - 1][columns - 1]; }
static int classify(int n) {
  int score = 0;
  for (int i = 0;; i++) {
    switch (n + i) {
    case -1: score += 1;
    case 'a' - 'a': score += 10; continue;
    case 1 + 1: { int step = 100; score += step; break; }
    default: score += 1000;
    }
    if (i >= 3) goto done;
  }
done:
  return score;
}
#pragma omp end declare target

int main(void) {
  long out[24];
  int rows = 3, columns = 4;
  register int offset = 7;
  int cube[2][rows][columns];
  for (int i = 0; i < 24; i++) cube[i / 12][i / 4 % 3][i % 4] = i;
#pragma omp target map(from : out) map(to : cube)
  {
    typedef int row[columns];
    int width = columns, a = 20, b = 6, c = 2, class = 3, new = 4, THE_END = 5;
    int local[rows][2][width];
    width = 100;
    row *at = cube[1];
    int(*plane)[rows][columns] = cube, (*whole)[3] = 0, three[3] = {7, 8, 9};
    void *raw = three;
    const char *bytes = raw;
    operation table[] = {minus, &times};
    for (int i = 0; i < 24; i++) local[i / 8][i / 4 % 2][i % 4] = 100 + i;
    whole = &three;
    out[0] = (*(at + 2))[1] + 100 * (*(1 + at))[3];
    out[1] = (*(at + 2 - 1))[0] + 100 * 2 [at][2];
    out[2] = (*plane)[2][3] + 100 * plane[1][1][1] + 10000 * ***(plane + 1);
    out[3] = sizeof cube + 1000 * sizeof *plane + 1000000 * sizeof(row);
    out[4] = sizeof local + 1000 * sizeof local[0] + 1000000 * sizeof(char[rows][5][c]);
    out[5] = local[2][1][3] + 1000 * **local[1];
    out[6] = corner(rows, columns, cube[1]) + 100 * corner(2, 4, local[1]);
    int(*pairs)[c] = (int(*)[c])three;
    out[7] = pairs[0][1] + 10 * (*whole)[2] + 100 * sizeof *whole;
    out[8] = (raw == three) + 2 * (raw != three + 1) + 4 * ((void *)bytes == whole) + 8 * (raw != 0);
    out[9] = *(int *)same(three + 1) + 10 * *(int *)(a ? raw : three + 2) + 100 * *(b ? three + 2 : 0);
    out[10] = table[0](a, b) + 100 * (*table[1])(b, c) + 10000 * (c ? minus : times)(b, c);
    out[11] = a - (b - c) + 100 * (a / (b / c)) + 10000 * (a % (b * c));
    out[12] = (a - b) * c + 100 * (a >> (c >> 1)) + 10000 * ((a & b) == 4);
    out[13] = - -a + 100 * - +b + 10000 * + +c + (a - -b) * 1000000;
    out[14] = ((a | b) & 7) + 10 * ((a ^ b) & c) + 100 * (a < (b < c)) + 1000 * ((a || b) && !c);
    out[15] = (a ? 0 : 1) ? 5 : c ? 6 : 7;
    out[16] = (a = 3) ? (b = 4, b + 1) : (c = 9);
    out[17] = (c += b -= 1) * 2;
    out[18] = minus((a++, b), c);
    out[19] = (long)(unsigned char)(a + 300) + 1000 * (int)(c / 2.0 * 3);
    out[20] = classify(-1) + 10000 * classify(2);
    out[21] = class + 10 * new + 100 * THE_END + 1000 * offset + width;
    int *cursor = three;
    (*cursor)++, *cursor++ += 10, ++*cursor, *++cursor *= 2;
    out[22] = three[0] + 100 * three[1] + 10000 * three[2];
    out[23] = sizeof __func__ + 100 * sizeof(a++) + 1000 * a + 10000 * (&cursor[-1] - three);
  }
  for (int i = 0; i < 24; i++) printf("%ld%c", out[i], i % 6 < 5 ? ' ' : '\n');
  return 0;
}
