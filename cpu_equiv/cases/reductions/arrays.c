// A whole array is reduced element by element, to its last one.
#include <stdio.h>

static void histogram(int size) {
  long bins[size];
  for (int b = 0; b < size; b++) bins[b] = 100 * b;
#pragma omp parallel for reduction(+ : bins) num_threads(3)
  for (int i = 0; i < 20; i++) bins[i % size] += i;
  printf("variable length: %ld %ld %ld\n", bins[0], bins[1], bins[size - 1]);
}

int main(void) {
  int products[3] = {1, 2, 3}, peaks[2][3] = {{-9, -9, -9}, {-9, 70, -9}};
#pragma omp parallel for reduction(* : products) reduction(max : peaks) num_threads(4)
  for (int i = 0; i < 12; i++) {
    products[i % 3] *= 2;
    if (i - 8 > peaks[i % 2][i % 3]) peaks[i % 2][i % 3] = i - 8;
  }
  printf("%d %d %d\n", products[0], products[1], products[2]);
  for (int r = 0; r < 2; r++) printf("%d %d %d\n", peaks[r][0], peaks[r][1], peaks[r][2]);
  histogram(5);
  return 0;
}
