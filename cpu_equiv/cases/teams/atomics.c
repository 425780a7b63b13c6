// Device atomics lose no update, in any width, with or without a matching instruction.
#include <stdio.h>

enum { N = 96 };

int main(void) {
  struct { int count, ticket, down; unsigned bits, flips; long wide, power; short half; unsigned char byte; float single; double real; } s = {.power = 1, .down = 500};
  char taken[N] = {0};
  int missing = 0;
#pragma omp target teams distribute parallel for num_teams(3) num_threads(16) map(tofrom : s, taken)
  for (int i = 0; i < N; i++) {
    int mine;
#pragma omp atomic
    s.count++;
#pragma omp atomic capture
    mine = s.ticket++;
    taken[mine] = 1;
#pragma omp atomic
    s.down -= 2;
#pragma omp atomic
    s.bits |= 1u << i % 20;
#pragma omp atomic
    s.flips ^= 7 * i;
#pragma omp atomic
    s.wide += 1L << 34;
#pragma omp atomic
    s.power *= i % 8 ? 1 : 3;
#pragma omp atomic
    s.half += 300;
#pragma omp atomic
    s.byte = s.byte + 3;
#pragma omp atomic
    s.single += 0.5f;
#pragma omp atomic
    s.real = s.real - 0.25;
  }
  for (int i = 0; i < N; i++) missing += !taken[i];
  printf("%d %d %d %x %x %ld %ld %d %d %g %g\n", s.count, missing, s.down, s.bits, s.flips, s.wide, s.power, s.half, s.byte, s.single, s.real);
  return 0;
}
