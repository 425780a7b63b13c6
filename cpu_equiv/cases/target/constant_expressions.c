// Enumerators and array lengths have the same values in a kernel as on the host.
#include <stdio.h>

struct padded { char tag; double value; short rest[3]; };
union overlay { char bytes[9]; int word; };
struct nested { char tag; union overlay overlay; struct padded *next; enum { ON } state; };

enum {
  QUOTIENT = -17 / 5, BOTH_NEGATIVE = -17 / -5, NEGATIVE_DIVISOR = 17 / -5, PLAIN = 17 / 1,
  REST = -17 % 5, LEFT = 3 << 4, UNSHIFTED = 5 << 0, RIGHT = 200 >> 3, TOP = (int)(1UL << 63 >> 61),
  BITS = (12 & 10) + (12 | 10) * (12 ^ 10), SIGNS = ~5 * -3 + +2 + !0 + 4 * !7,
  TESTS = (1 < 2) + 2 * (2 <= 2) + 4 * (1 > 2) + 8 * (2 >= 3) + 16 * (2 == 2) + 32 * (2 != 2),
  LOGIC = (3 && 0) + 2 * (3 && 5) + 4 * (0 || 7) + 8 * (0 || 0),
  CHOSEN = (LEFT > 9 ? 11 : 22) + (LEFT < 9 ? 100 : 200), UNSIGNED_TEST = -1 < 1u,
  NARROWED = (signed char)200 + (unsigned char)300 + (short)70000 + (_Bool)256,
  LETTERS = 'z' - 'a' + '\n' + '\177' + '\\', BASES = 0x1F + 017 + 0b101, NEXT,
  SIZES = sizeof(struct padded) + 100 * sizeof(union overlay) + 10000 * sizeof(struct nested),
  LENGTH = sizeof "a\tb" "cd"
};

#define VALUES                                                                                    \
  QUOTIENT, BOTH_NEGATIVE, NEGATIVE_DIVISOR, PLAIN, REST, LEFT, UNSHIFTED, RIGHT, TOP, BITS,      \
      SIGNS, TESTS, LOGIC, CHOSEN, UNSIGNED_TEST, NARROWED, LETTERS, BASES, NEXT, SIZES, LENGTH

int main(void) {
  int out[24];
#pragma omp target map(from : out)
  {
    int values[] = {VALUES};
    char grid[LEFT / 5][RIGHT % 7], word[] = "four";
    short sparse[] = {1, [5] = 2, 3};
    for (int i = 0; i < 21; i++) out[i] = values[i];
    out[21] = sizeof values + sizeof grid;
    out[22] = sizeof word;
    out[23] = sizeof sparse;
  }
  for (int i = 0; i < 24; i++) printf("%d%c", out[i], i % 12 < 11 ? ' ' : '\n');
  return 0;
}
