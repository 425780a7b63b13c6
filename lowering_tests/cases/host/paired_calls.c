// Each of these constructs opens and closes with a call of its own.
int count(void) {
  int total = 0, other = 0;
#pragma omp parallel
  {
#pragma omp master
    other = 1;
#pragma omp barrier
#pragma omp critical(outer)
    {
      total++;
#pragma omp critical(inner)
      other++;
    }
  }
  return total + other;
}
