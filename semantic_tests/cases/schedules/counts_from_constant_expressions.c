// Each count is 1 if the compiler works out its expression as C does, on an LP64 target.
// Otherwise it is 0, which no clause may have.
#include <stdint.h>
#include <stdlib.h>
#include <time.h>

enum order { FIRST, SECOND, AFTER = SECOND + 4, NEGATIVE = -2, NEXT };
struct padded { char tag; double value; short rest[3]; };
struct small { char tag; short value; char end; };
struct letters { char a, b, c; };
struct complex_member { char tag; float _Complex value; };
union overlay { char bytes[9]; int word; };
struct nested { struct padded inner; union overlay overlay; struct { short hidden; }; } nested;
typedef short row[5];
int grid[3][4], listed[] = {1, 2, 3};
char letter, word[] = "four", braced[] = {"ab"}, words[][4] = {"one", "two"};
struct small smalls[] = {{1}, {2}};
extern int later[];
int later[5], earlier[3];
extern int earlier[];
float _Complex both;
float half(int), (*pointer)(int);

void work(void) {
#pragma omp for collapse(-17 / 5 == -3 && 17 / -5 == -3 && -17 / -5 == 3 && 0 / -5 == 0)
  for (int i = 0; i < 2; i++) {}
#pragma omp for collapse(-17 % 5 == -2 && 17 % -5 == 2 && 17 % 5 == 2)
  for (int i = 0; i < 2; i++) {}
#pragma omp for collapse((1 << 0) + (1ul << 63 >> 62) + (-8 >> 1) == -1)
  for (int i = 0; i < 2; i++) {}
#pragma omp for collapse((0 || 0) + (0 || 3) * 2 + (3 || 0) * 4 + (0 && 3) * 8 + (2 && 1) * 16 == 22)
  for (int i = 0; i < 2; i++) {}
#pragma omp for collapse((2 < 2) + (2 <= 2) * 2 + (2 > 2) * 4 + (2 >= 2) * 8 + (1 != 2) * 16 + (1 == 2) * 32 == 26)
  for (int i = 0; i < 2; i++) {}
#pragma omp for collapse((-1 < 1u) + (-1 < 1l) * 2 + (-1l < 1u) * 4 + (-1 < 1ul) * 8 + (-1 >> 1u < 0) * 16 == 22)
  for (int i = 0; i < 2; i++) {}
#pragma omp for collapse((unsigned char)-1 + (signed char)128 + (short)32768 + (unsigned short)65537 == -32640)
  for (int i = 0; i < 2; i++) {}
#pragma omp for collapse((int)0x80000000 < 0 && (long)0x80000000 > 0 && ~0u == 4294967295 && -1u / 2 == 2147483647)
  for (int i = 0; i < 2; i++) {}
#pragma omp for collapse((_Bool)2 + (_Bool)0 + !5 + !0 + +4 + ~4 == 1)
  for (int i = 0; i < 2; i++) {}
#pragma omp for collapse((1 ? -1 : 0u) > 0 && (0 ? 5 : 6) == 6)
  for (int i = 0; i < 2; i++) {}
#pragma omp for collapse('\0' + '\1' + '\t' + '\'' + '\\' + '\177' + '0' == 316)
  for (int i = 0; i < 2; i++) {}
#pragma omp for collapse(010 + 0x10 + 0X1f + 0b10 + 0 + 10u + 90l == 157)
  for (int i = 0; i < 2; i++) {}
#pragma omp for collapse(FIRST + SECOND + AFTER + NEGATIVE + NEXT == 3)
  for (int i = 0; i < 2; i++) {}
#pragma omp for collapse(sizeof(char) + sizeof(_Bool) + sizeof(short) + sizeof(unsigned) + sizeof(long int) == 16)
  for (int i = 0; i < 2; i++) {}
#pragma omp for collapse(sizeof(long long) + sizeof(float) + sizeof(double) + sizeof(void *) + sizeof(enum order) == 32)
  for (int i = 0; i < 2; i++) {}
#pragma omp for collapse(sizeof(long double) == 16 && sizeof(double long) == 16 && sizeof(unsigned __int128) == 16)
  for (int i = 0; i < 2; i++) {}
#pragma omp for collapse(sizeof(float _Complex) + sizeof(_Complex double) + sizeof(long double _Complex) == 56)
  for (int i = 0; i < 2; i++) {}
#pragma omp for collapse(sizeof(struct padded) == 24 && sizeof(struct small) == 6 && sizeof(union overlay) == 12)
  for (int i = 0; i < 2; i++) {}
#pragma omp for collapse(sizeof(struct complex_member) == 12 && sizeof(struct nested) == 40 && sizeof(struct letters) == 3)
  for (int i = 0; i < 2; i++) {}
#pragma omp for collapse(sizeof(struct padded[3]) == 72 && sizeof(grid) == 48 && sizeof grid[0] == 16 && sizeof **grid == 4)
  for (int i = 0; i < 2; i++) {}
#pragma omp for collapse(sizeof(row) == 10 && sizeof(const row *) == 8 && sizeof(int (*)[7]) == 8 && sizeof(int *[7]) == 56)
  for (int i = 0; i < 2; i++) {}
#pragma omp for collapse(sizeof listed == 12 && sizeof word == 5 && sizeof braced == 3 && sizeof words == 8 && sizeof smalls == 12)
  for (int i = 0; i < 2; i++) {}
#pragma omp for collapse(sizeof "" + sizeof "a\n" + sizeof "a" "bc" + sizeof "\\x" + sizeof "\0\1" == 14)
  for (int i = 0; i < 2; i++) {}
#pragma omp for collapse(sizeof later == 20 && sizeof earlier == 12)
  for (int i = 0; i < 2; i++) {}
#pragma omp for collapse(sizeof(1 ? 'a' : 2l) + sizeof(1 ? 0 : grid[0]) + sizeof(1 ? grid[0] : 0) + sizeof(0, word) == 32)
  for (int i = 0; i < 2; i++) {}
#pragma omp for collapse(sizeof(1.0f + 1l) + sizeof(1.0f * 1.0) + sizeof(1.0L - 1) + sizeof 1e1F + sizeof 0x1p1 == 40)
  for (int i = 0; i < 2; i++) {}
#pragma omp for collapse(sizeof(both + 1) + sizeof(1.0 * both) + sizeof(__real__ both) + sizeof(__imag__ both) == 32)
  for (int i = 0; i < 2; i++) {}
#pragma omp for collapse(sizeof 2.0i + sizeof 2.0fi == 24)
  for (int i = 0; i < 2; i++) {}
#pragma omp for collapse(sizeof(letter + letter) + sizeof(-letter) + sizeof(letter++) + sizeof(--letter) + sizeof(!1l) == 14)
  for (int i = 0; i < 2; i++) {}
#pragma omp for collapse(sizeof(letter << 1l) + sizeof(1l >> letter) + sizeof(letter = 1l) + sizeof(1l < 2l) == 17)
  for (int i = 0; i < 2; i++) {}
#pragma omp for collapse(sizeof(&letter) + sizeof(*&letter) + sizeof(word - word) + sizeof(*(2 + word)) + sizeof(1 [word]) == 19)
  for (int i = 0; i < 2; i++) {}
#pragma omp for collapse(sizeof(nested.inner.rest) + sizeof((&nested)->overlay) + sizeof nested.hidden + sizeof half(1) == 24)
  for (int i = 0; i < 2; i++) {}
#pragma omp for collapse(sizeof((struct small){0}) + sizeof((*pointer)(1)) + sizeof(pointer(1)) + sizeof FIRST == 18)
  for (int i = 0; i < 2; i++) {}
#pragma omp for collapse(sizeof 2147483647 + sizeof 2147483648 + sizeof 0xffffffff + sizeof 4294967295u + sizeof 040000000000 == 28)
  for (int i = 0; i < 2; i++) {}
#pragma omp for collapse(sizeof(__typeof__(letter)) + sizeof(__typeof__(short[3])) + sizeof(size_t) + sizeof(uint16_t) == 17)
  for (int i = 0; i < 2; i++) {}
#pragma omp for collapse(sizeof(div_t) + sizeof(struct timespec) + sizeof(((struct tm *)0)->tm_sec) + sizeof(int64_t) == 36)
  for (int i = 0; i < 2; i++) {}
}
