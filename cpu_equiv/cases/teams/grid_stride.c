// Every iteration runs once, whether the grid is smaller or larger than the loop.
#include <stdio.h>

enum { N = 1000 };

int main(void) {
  int hits[N + 2] = {0}, teams = 3, threads = 7, n = N, wrong = 0;
#pragma omp target teams distribute parallel for num_teams(teams) num_threads(threads)
  for (int i = 1; i <= n; i++) hits[i] += 1;
#pragma omp target teams distribute parallel for
  for (int i = 1; i < n + 1; i++) hits[i] += 10;
#pragma omp target teams distribute parallel for simd num_teams(2) thread_limit(33)
  for (int i = n; i > 0; i--) hits[i] += 100;
#pragma omp target teams distribute parallel for
  for (int i = n; i < teams; i++) hits[0] += 1;
  for (int i = 1; i <= N; i++) wrong += hits[i] != 111;
  printf("wrong=%d edges=%d %d\n", wrong, hits[0], hits[N + 1]);
  return 0;
}
