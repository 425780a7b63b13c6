// Variables of any declared type can be shared and copied.
#include <stdio.h>

typedef struct { unsigned low : 3, high : 5; } bits;
typedef int triple[3];
typedef int (*operation)(int);
union word { unsigned whole; unsigned char bytes[4]; };
enum colour { RED = 2, GREEN = 5 };

static int negate(int x) { return -x; }
static int square(int x) { return x * x; }

int main(void) {
  bits packed = {5, 17};
  triple row = {1, 2, 3};
  operation chosen = square;
  int (*table[2])(int) = {negate, square}, (*whole_row)[3] = &row;
  union word word = {0x01010101};
  enum colour colour = GREEN;
  volatile int changing = 4;
  const char *const text = "layer";
  static unsigned short kept = 9;
  char sized[] = "four";
#pragma omp parallel num_threads(2) firstprivate(row, chosen, word, sized)
#pragma omp single
  {
    packed.high += chosen(row[1]++) + table[0](changing++);
    (*whole_row)[2] = word.bytes[1]++ + colour + text[1] + sizeof sized + sizeof row;
    colour = RED, kept *= 2;
  }
  printf("%d %d %d %d %x %d %d %d\n", packed.low, packed.high, row[1], row[2], word.whole, colour, changing, kept);
  return 0;
}
