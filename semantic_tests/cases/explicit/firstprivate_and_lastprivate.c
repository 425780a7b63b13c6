// These two are the only data-sharing clauses that may list the same variable.
int last(int n) {
  int value = 3, i;
  // layers: facts = shared(value)
#pragma omp parallel
  // layers: facts = firstprivate(value) lastprivate(value) private(i)
#pragma omp for firstprivate(value) lastprivate(value)
  for (i = 0; i < n; i++) value += i;
  return value;
}
