// A counter may step over rows whose length only the program knows.
#include <stdio.h>

int main(int argc, char **argv) {
  int width = argc + 2, grid[5][width], (*row)[width], sum = 0;
  for (int i = 0; i < 5 * width; i++) grid[i / width][i % width] = i;
#pragma omp parallel for reduction(+ : sum) lastprivate(row) num_threads(2)
  for (row = grid + 1; row < grid + 5; row += 2) sum += (*row)[2];
#pragma omp parallel for reduction(+ : sum) num_threads(2)
  for (int(*back)[width] = grid + 4; back > grid; back--) sum += 100 * (*back)[1];
  printf("%d %d\n", sum, (int)(row - grid));
  return 0;
}
