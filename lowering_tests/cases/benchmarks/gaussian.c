// Forward elimination: three kernels in two helpers, inside a data region over global pointers.
// layers: kernels = 3
#include <stdio.h>
#include <stdlib.h>
#include <sys/time.h>

#define TEAMS 256
#define THREADS 1024

int size = 8;
float *matrix, *right, *factors;

static void find_factors(float *m, float *a, int n, int pivot) {
#pragma omp target teams distribute parallel for map(tofrom : m[0 : n * n], a[0 : n * n]) \
    num_teams(TEAMS) num_threads(THREADS)
  for (int row = pivot + 1; row < n; row++) m[row * n + pivot] = a[row * n + pivot] / a[pivot * n + pivot];
}

static void subtract_rows(float *m, float *a, float *b, int n, int pivot) {
#pragma omp target teams distribute parallel for collapse(2) \
    map(tofrom : m[0 : n * n], a[0 : n * n]) num_teams(TEAMS) num_threads(THREADS)
  for (int row = pivot + 1; row < n; row++)
    for (int column = pivot; column < n; column++)
      a[row * n + column] -= m[row * n + pivot] * a[pivot * n + column];
#pragma omp target teams distribute parallel for map(tofrom : m[0 : n * n], b[0 : n]) \
    num_teams(TEAMS) num_threads(THREADS)
  for (int row = pivot + 1; row < n; row++) b[row] -= m[row * n + pivot] * b[pivot];
}

static void eliminate(void) {
#pragma omp target data map(tofrom : factors[0 : size * size], matrix[0 : size * size], right[0 : size])
  {
    // The first comment of the region.
    for (int pivot = 0; pivot < size - 1; pivot++) {
      find_factors(factors, matrix, size, pivot);
      subtract_rows(factors, matrix, right, size, pivot);
    }
    // The last comment of the region.
  }
}

int main(void) {
  struct timeval start, end;
  matrix = calloc(size * size, sizeof(float));
  factors = calloc(size * size, sizeof(float));
  right = calloc(size, sizeof(float));
  for (int i = 0; i < size * size; i++) matrix[i] = i / size == i % size ? size : 1;
  for (int i = 0; i < size; i++) right[i] = i;
  gettimeofday(&start, NULL);
  eliminate();
  gettimeofday(&end, NULL);
  printf("%.3f\n", right[size - 1]);
  fprintf(stderr, "%ld us\n", (long)(end.tv_usec - start.tv_usec));
  return 0;
}
