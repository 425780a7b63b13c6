// A reference to an array is copied and reduced as the array that it is.
#include <stdio.h>

static void count(int (&bins)[4], int (&weights)[4]) {
#pragma omp parallel for reduction(+ : bins) firstprivate(weights)
  for (int i = 0; i < 22; i++) bins[i % 4] += weights[i % 4];
}

int main() {
  int bins[4] = {100, 0, 0, 0}, weights[4] = {1, 2, 3, 4};
  count(bins, weights);
  printf("%d %d %d %d\n", bins[0], bins[1], bins[2], bins[3]);
}
