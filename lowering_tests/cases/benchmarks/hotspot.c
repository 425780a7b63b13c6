// A thermal stencil with many double literals, and output that is compiled out.
// layers: kernels = 2
#include <stdio.h>
#include <stdlib.h>

double ambient = 80.0;

static void step(double *next, double *heat, double *power, int rows, int columns, double rate) {
#pragma omp target teams distribute parallel for collapse(2) num_teams(256) num_threads(1024) \
    map(to : power[0 : rows * columns], heat[0 : rows * columns]) map(from : next[0 : rows * columns])
  for (int r = 0; r < rows; r++)
    for (int c = 0; c < columns; c++) {
      /* An edge has itself as its neighbour. */
      double north = heat[(r ? r - 1 : r) * columns + c], west = heat[r * columns + (c ? c - 1 : c)];
      double here = heat[r * columns + c];
      next[r * columns + c] = here + rate * (power[r * columns + c] + north + west + ambient - 3 * here);
    }
#pragma omp target teams distribute parallel for num_teams(256) num_threads(1024) \
    map(to : next[0 : rows * columns]) map(from : heat[0 : rows * columns])
  for (int i = 0; i < rows * columns; i++) heat[i] = next[i];
}

int main(void) {
  int rows = 6, columns = 5, cells = rows * columns;
  double *heat = calloc(cells, sizeof(double)), *power = calloc(cells, sizeof(double));
  double *next = calloc(cells, sizeof(double));
  power[7] = 40;
#pragma omp target data map(alloc : next[0 : cells]) map(to : power[0 : cells]) map(tofrom : heat[0 : cells])
  {
    for (int i = 0; i < 4; i++) {
#ifdef VERBOSE
      printf("iteration %d\n", i);
#endif
      step(next, heat, power, rows, columns, 0.125);
    }
  } /* the data region ends */
#ifdef OUTPUT
  for (int i = 0; i < cells; i++) printf("%d\t%g\n", i, heat[i]);
#endif
  printf("%.4f\n", heat[8]);
  return 0;
}
