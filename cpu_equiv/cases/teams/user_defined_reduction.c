// A declared reduction works across teams.
#include <stdio.h>

struct tally { int count, peak; };
#pragma omp declare reduction(merge : struct tally : \
    (omp_out.count += omp_in.count, omp_out.peak = omp_in.peak > omp_out.peak ? omp_in.peak : omp_out.peak)) \
    initializer(omp_priv = {0, -1000})

int main(void) {
  struct tally tally = {5, -500};
#pragma omp target teams distribute parallel for num_teams(2) num_threads(5) reduction(merge : tally) map(tofrom : tally)
  for (int i = 0; i < 30; i++) {
    tally.count++;
    if (i - 50 > tally.peak) tally.peak = i - 50;
  }
  printf("%d %d\n", tally.count, tally.peak);
  return 0;
}
