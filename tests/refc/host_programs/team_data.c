// Copies and results in a team: threadprivate, sections, scans, atomics and ordered loops.
#include <omp.h>
#include <stdio.h>
static int seed = 7, table[3] = {1, 2, 3}, plain;
#pragma omp threadprivate(seed, table)
static int next(void) {
  static int calls = 100;
#pragma omp threadprivate(calls)
  extern int seed;
  return ++calls + seed;
}
static void start(long *copy, long *original) { *copy = *original * 0; }
#pragma omp declare reduction(plus : long : omp_out += omp_in) initializer(start(&omp_priv, &omp_orig))
int main(void) {
  int sum = 0, winner = 0, marked = -1, matrix[3][4] = {{0}}, ends[9] = {0}, in[9], out[9], order = 0;
  unsigned char least = 200;
  long custom = 5, wave[6][6] = {{0}};
  float most = -5;
  seed = 20;
#pragma omp parallel num_threads(4) copyin(seed) reduction(+ : sum)
  {
    int own[2];
#pragma omp single copyprivate(own, table)
    own[1] = table[2] = 9;
    sum += next() + next() + own[1] + table[2] + table[0] + plain;
#pragma omp sections lastprivate(winner) lastprivate(conditional : marked)
    {
      winner = marked = 1;
#pragma omp section
      marked = 2;
#pragma omp section
      winner = 3;
    }
#pragma omp for reduction(+ : matrix[1 : 2][:]) reduction(min : least) reduction(max : most) reduction(plus : custom) nowait
    for (int i = 0; i < 8; i++) {
      matrix[1 + i / 4][i % 4] += i, custom += i;
      if (i + 130 < least) least = i + 130;
      if (-i - 2 > most) most = -i - 2;
    }
#pragma omp for ordered schedule(dynamic)
    for (int i = 1; i < 9; i++) {
      if (i % 3 == 0) continue;
#pragma omp ordered
      order = order * 10 + i;
    }
#pragma omp for ordered(2) schedule(static, 1)
    for (int i = 1; i < 6; i++)
      for (int j = 4; j >= 0; j -= 2) {
#pragma omp ordered depend(sink : i - 1, j) depend(sink : i, j + 2)
        wave[i][j] = 1 + wave[i - 1][j] + (j < 4 ? wave[i][j + 2] : 0);
#pragma omp ordered depend(source)
      }
  }
  printf("%d %d %d %d %d %g %ld %d %ld\n", sum, winner, marked, matrix[2][3], least, most, custom, order, wave[5][0]);
  sum = 1;
#pragma omp parallel for simd reduction(inscan, + : sum)
  for (int i = 0; i < 9; i++) {
    out[i] = sum;
#pragma omp scan exclusive(sum)
    sum += in[i] = i;
  }
  struct { unsigned bits : 4; long double wide; int *pointer; double real; } s = {0, 0, ends, 1};
  int ticket = 0, tickets = 0, swaps = 0, flag = 0;
#pragma omp parallel for reduction(+ : tickets, swaps)
  for (int i = 0; i < 8; i++) {
    int mine, won;
#pragma omp atomic
    s.bits += 3;
#pragma omp atomic
    s.wide = 0.5 + s.wide;
#pragma omp atomic
    s.pointer++;
#pragma omp atomic seq_cst
    s.real *= 2;
#pragma omp atomic capture
    mine = ticket++;
#pragma omp atomic compare capture
    { won = flag == 0; if (won) { flag = 1; } }
    tickets += mine, swaps += won;
  }
  printf("%d %d | %d %Lg %d %g %d %d\n", sum, out[8], s.bits, s.wide, (int)(s.pointer - ends), s.real, tickets, swaps);
#pragma omp teams distribute parallel for num_teams(2) dist_schedule(static, 2) lastprivate(winner) reduction(+ : sum)
  for (int i = 0; i < 9; i++) sum += winner = i;
  printf("%d %d\n", sum, winner);
  return 0;
}
