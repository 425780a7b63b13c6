// Teams and threads each get their own copies, and the last iteration's values come back.
#include <omp.h>
#include <stdio.h>

int main(void) {
  int seed = 5, scratch = -1, table[2] = {1, 2}, out[12], last = 0, final[2] = {0};
#pragma omp target teams distribute parallel for num_teams(2) num_threads(3) map(from : out) \
    firstprivate(seed, table) private(scratch)
  for (int i = 0; i < 12; i++) {
    scratch = i * seed, table[0] = i;
    out[i] = 1;
    out[i] += scratch + table[0] + table[1];
  }
  printf("%d %d %d originals=%d %d\n", out[0], out[5], out[11], scratch, table[0]);
#pragma omp target data map(tofrom : last, final)
#pragma omp target map(tofrom : last, final)
#pragma omp teams distribute parallel for num_teams(2) num_threads(3) lastprivate(last, final)
  for (int i = 20; i > 0; i -= 3) last = 10 * i, final[0] = i, final[1] = -i;
  printf("last=%d final=%d %d\n", last, final[0], final[1]);
#pragma omp target teams num_teams(2) firstprivate(seed) map(tofrom : out)
  {
    seed += omp_get_team_num();
    out[omp_get_team_num()] = seed;
  }
  printf("teams=%d %d seed=%d\n", out[0], out[1], seed);
  return 0;
}
