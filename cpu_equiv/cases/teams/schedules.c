// dist_schedule deals chunks to teams in turn, and schedule deals them to threads.
#include <omp.h>
#include <stdio.h>

int main(void) {
  int team[12], thread[12], hits[50] = {0}, wrong = 0, chunk = 2;
#pragma omp target teams distribute num_teams(3) dist_schedule(static, chunk) map(from : team)
  for (int i = 0; i < 12; i++) team[i] = omp_get_team_num() == i / 2 % omp_get_num_teams();
#pragma omp target parallel for num_threads(2) schedule(static, 3) map(from : thread)
  for (int i = 0; i < 12; i++) thread[i] = omp_get_thread_num();
  for (int i = 0; i < 12; i++) printf("%d/%d%c", team[i], thread[i], i < 11 ? ' ' : '\n');
#pragma omp target teams distribute parallel for num_teams(2) num_threads(3) dist_schedule(static, 7) schedule(static, 2)
  for (int i = 0; i < 50; i++) hits[i] += 1 + (omp_get_team_num() != i / 7 % omp_get_num_teams());
#pragma omp target teams distribute parallel for num_teams(2) num_threads(3) schedule(dynamic, 4)
  for (int i = 0; i < 50; i++) hits[i] += 10;
  for (int i = 0; i < 50; i++) wrong += hits[i] != 11;
  printf("wrong=%d\n", wrong);
  return 0;
}
