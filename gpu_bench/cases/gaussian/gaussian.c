/* Solve a linear system: forward elimination on the device, back substitution on the host. */
#include <stdio.h>
#include <stdlib.h>
#include <sys/time.h>

static void find_multipliers(int n, int pivot, const float *a, float *multipliers) {
#pragma omp target teams distribute parallel for num_teams(256) num_threads(1024)
  for (int row = pivot + 1; row < n; row++)
    multipliers[row] = a[row * n + pivot] / a[pivot * n + pivot];
}

static void eliminate(int n, int pivot, const float *multipliers, float *a, float *b) {
#pragma omp target teams distribute parallel for collapse(2) num_teams(256) num_threads(1024)
  for (int row = pivot + 1; row < n; row++)
    for (int column = pivot; column < n; column++)
      a[row * n + column] -= multipliers[row] * a[pivot * n + column];

#pragma omp target teams distribute parallel for num_teams(256) num_threads(1024)
  for (int row = pivot + 1; row < n; row++) b[row] -= multipliers[row] * b[pivot];
}

static void substitute_back(int n, const float *a, const float *b, double *x) {
  for (int row = n - 1; row >= 0; row--) {
    double rest = b[row];
    for (int column = row + 1; column < n; column++) rest -= a[row * n + column] * x[column];
    x[row] = rest / a[row * n + row];
  }
}

int main(int argc, char **argv) {
  FILE *file = argc == 2 ? fopen(argv[1], "rb") : NULL;
  int n;
  if (!file || fread(&n, sizeof n, 1, file) != 1) {
    fprintf(stderr, "usage: gaussian SYSTEM\n");
    return 2;
  }
  float *a = malloc(n * n * sizeof *a), *b = malloc(n * sizeof *b);
  float *multipliers = malloc(n * sizeof *multipliers);
  double *x = malloc(n * sizeof *x);
  if (fread(a, n * sizeof *a, n, file) + fread(b, n * sizeof *b, 1, file) != (size_t)n + 1) {
    fprintf(stderr, "the system is cut short\n");
    return 1;
  }
  fclose(file);

  struct timeval start, end;
  gettimeofday(&start, NULL);
#pragma omp target data map(tofrom : a[0 : n * n], b[0 : n]) map(alloc : multipliers[0 : n])
  for (int pivot = 0; pivot < n - 1; pivot++) {
    find_multipliers(n, pivot, a, multipliers);
    eliminate(n, pivot, multipliers, a, b);
  }
  gettimeofday(&end, NULL);

  substitute_back(n, a, b, x);
  printf("The solution of %d equations:\n", n);
  for (int row = 0; row < n; row++) printf("%.6f\n", x[row]);
  long elapsed = (end.tv_sec - start.tv_sec) * 1000000 + end.tv_usec - start.tv_usec;
  printf("Time total (including memory transfers)\t%.6f sec\n", elapsed * 1e-6);
  free(a);
  free(b);
  free(multipliers);
  free(x);
  return 0;
}
