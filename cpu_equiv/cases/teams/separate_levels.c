// Copies and results pass through each level of a region that is written as separate directives.
#include <stdio.h>

#pragma omp declare target
static int add_up(const int *values, int count) {
  int sum = 0;
#pragma omp parallel for reduction(+ : sum)
  for (int i = 0; i < count; i++) sum += values[i];
  return sum;
}
static int add_four(const int *values) { return add_up(values, 4); }
#pragma omp end declare target

int main(void) {
  int base = 10, out[3] = {0}, values[4] = {1, 2, 3, 4}, total = 5, i, j, chain[8] = {1};
  int bins[3] = {0}, *part = bins;
#pragma omp target teams num_teams(1) firstprivate(base) map(out)
  {
    base += 7;
#pragma omp parallel num_threads(3)
#pragma omp for
    for (int k = 0; k < 3; k++) out[k] = base * k;
    int sum = add_four(values);
    out[0] += sum;
  }
#pragma omp target map(total)
#pragma omp teams reduction(+ : total) num_teams(3)
#pragma omp distribute parallel for reduction(+ : total)
  for (int k = 0; k < 30; k++) total += k;
#pragma omp target map(i, j) map(chain)
  {
#pragma omp parallel for collapse(2) lastprivate(i, j) num_threads(3)
    for (i = 1; i < 6; i += 2)
      for (j = 9; j > 2; j -= 3) {}
#pragma omp parallel for ordered(1) num_threads(3)
    for (int k = 1; k < 8; k++) {
#pragma omp ordered depend(sink : k - 1)
      chain[k] = 2 * chain[k - 1] + k;
#pragma omp ordered depend(source)
    }
  }
#pragma omp target parallel for reduction(+ : part[1:2])
  for (int k = 0; k < 10; k++) part[1 + k % 2] += k;
  printf("%d %d %d %d %d\n", out[0], out[1], out[2], base, total);
  printf("%d %d %d %d %d\n", i, j, chain[7], bins[1], bins[2]);
  return 0;
}
