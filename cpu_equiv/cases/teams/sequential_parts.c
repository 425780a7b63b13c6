// The code between a team's parallel regions runs once, and its variables are shared by the team.
#include <omp.h>
#include <stdio.h>

struct tally { int count; short parts[3]; };

int main(void) {
  int out[2][6] = {{0}}, width = 5, seed[3] = {1, 2, 3}, base = 40, limit = 0;
#pragma omp target teams distribute num_teams(2) thread_limit(4) firstprivate(seed, base) map(out)
  for (int team = 0; team < 2; team++) {
    int row[width], round, rounds = 0;
    struct tally tally = {0, {1, 2, 3}};
    for (round = 0; round < 3; round++) {
      if (round == 1) continue;
      rounds++;
#pragma omp parallel for num_threads(3)
      for (int i = 0; i < width; i++) {
        row[i] = (round ? row[i] : base) + seed[i % 3] * team;
#pragma omp atomic
        tally.count += tally.parts[round];
      }
    }
    for (;;) {
#pragma omp parallel num_threads(2)
      {
#pragma omp parallel num_threads(1)
#pragma omp master
        ;
#pragma omp single
        rounds += 10;
      }
      if (rounds > 20) break;
    }
#pragma omp simd
    for (int i = 0; i < 4; i++) out[team][i] += row[i];
    out[team][4] += tally.count;
    out[team][5] += rounds + round;
  }
#pragma omp target teams num_teams(1) thread_limit(3) map(limit)
#pragma omp parallel
#pragma omp master
  limit = omp_get_thread_limit() <= 3 && omp_get_num_threads() <= 3;
  for (int i = 0; i < 12; i++) printf("%d ", out[i / 6][i % 6]);
  printf("%d\n", limit);
  return 0;
}
