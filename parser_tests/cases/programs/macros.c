// Macros in clauses are expanded before the directive is parsed.
#define THREADS 4
#define CHUNK(n) ((n) / 8 + 1)
#define SUM_INTO(variable) reduction(+ : variable)

int sum(const int *values, int n) {
  int total = 0;
#pragma omp parallel for num_threads(THREADS) schedule(dynamic, CHUNK(n)) SUM_INTO(total)
  for (int i = 0; i < n; i++)
    total += values[i];
  return total;
}
