// layers: openmp = 5.1
void work(int *out, int seed) {
  // layers: facts = firstprivate(seed) shared(out)
#pragma omp parallel default(firstprivate) shared(out)
  *out = ++seed;
}
