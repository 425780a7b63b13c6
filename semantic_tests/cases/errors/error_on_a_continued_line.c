// The mistake is on the last of the directive's lines, and another directive follows at once.
void work(int n) {
#pragma omp parallel \
    shared(n) \
    private(absent) // layers: error = absent
#pragma omp single
  n++;
}
