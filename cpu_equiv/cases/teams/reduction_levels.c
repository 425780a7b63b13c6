// A reduction may belong to the league, to one team, or to a loop inside a team.
#include <omp.h>
#include <stdio.h>

int main(void) {
  int league = 100, team = 200, spread = 300, rows[3];
  short narrow = 1;
#pragma omp target teams num_teams(3) reduction(+ : league) map(tofrom : league)
  league += 6 / omp_get_num_teams();
#pragma omp target parallel num_threads(5) reduction(+ : team, narrow) map(tofrom : team, narrow)
  team += omp_get_thread_num(), narrow += 2;
#pragma omp target teams distribute num_teams(4) reduction(+ : spread) map(tofrom : spread)
  for (int i = 0; i < 10; i++) spread += i;
#pragma omp target teams distribute num_teams(2) map(from : rows)
  for (int r = 0; r < 3; r++) {
    int sum = 1000 * r;
#pragma omp parallel for reduction(+ : sum)
    for (int c = 0; c < 50; c++) sum += c + r;
    rows[r] = sum;
  }
  printf("%d %d %d %d rows=%d %d %d\n", league, team, narrow, spread, rows[0], rows[1], rows[2]);
  return 0;
}
