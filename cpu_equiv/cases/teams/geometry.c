// Clauses bound the league and its teams, and the queries agree with them.
#include <omp.h>
#include <stdio.h>

int main(void) {
  int runs[8] = {0}, teams = 0, threads = 0, limited = 0, alone[3], three = 3;
#pragma omp target teams num_teams(three) map(tofrom : teams)
  {
    runs[omp_get_team_num()] += 1;
    if (omp_get_team_num() == 0) teams = omp_get_num_teams();
  }
  printf("teams=%d runs=%d%d%d%d\n", teams, runs[0], runs[1], runs[2], runs[3]);
#pragma omp target parallel num_threads(three + 2) map(tofrom : threads)
  {
    runs[omp_get_thread_num()] += 2;
    if (omp_get_thread_num() == 0) threads = omp_get_num_threads();
  }
  printf("threads=%d runs=%d%d%d%d\n", threads, runs[0], runs[3], runs[4], runs[5]);
#pragma omp target teams distribute parallel for num_teams(1) thread_limit(2) num_threads(8) map(tofrom : limited)
  for (int i = 0; i < 16; i++)
    if (i == 0) limited = omp_get_num_threads() <= 2;
#pragma omp target map(from : alone)
  alone[0] = omp_get_num_teams(), alone[1] = omp_get_num_threads(), alone[2] = omp_get_thread_num();
#pragma omp target parallel num_threads(4) if (parallel : three < 0) map(tofrom : threads)
  threads = omp_get_num_threads();
  printf("limited=%d alone=%d %d %d serialised=%d\n", limited, alone[0], alone[1], alone[2], threads);
  return 0;
}
