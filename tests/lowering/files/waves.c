int printf(const char *, ...), atoi(const char *);
void *calloc(unsigned long, unsigned long);
#include <time.h>
#define WIDTH 64

// Damps a field in place.
void damp(float *field, int n, int teams) {
  double weights[4] = {1, 2, 3, 4};
#pragma omp target teams distribute parallel for map(always, tofrom : field[2 : n]) num_teams(teams) thread_limit(96)
  for (int i = 2; i < n + 2; i++) field[i] /= weights[i % 4]; // In the kernel.
}

int main(int argc, char **argv) {
  const int rounds = 3;
  clock_t start = clock();
  int n = argc > 1 ? atoi(argv[1]) : 1000;
  float *u = calloc(n + 2, sizeof *u), *v = calloc(n, sizeof *v);
  // #pragma omp parallel
#pragma omp target data map(to : u[0 : n]) map(from : v[0 : n])
  {
#pragma omp target teams distribute parallel for num_teams(8) num_threads(WIDTH)
    for (int i = 0; i < n; i++) v[i] = 2 * u[i];
#pragma omp target update from(v[0 : 1])
    // Between the kernels.
#pragma omp target teams distribute parallel for
    for (int i = 0; i < n; i++) v[i] += u[i];
    damp(u, n - 2, rounds);
  } // The data region ends.
#ifdef OUTPUT
  for (int i = 0; i < n; i++) printf("%g\n", v[i]);
#endif
#ifdef TIMING
  puts("timed");
#endif
  printf("%g %ld\n", v[0], (long)(clock() - start));
  return 0;
}
