// layers: openmp = 5.1
void work(int *out) {
  int scratch;
  // layers: facts = private(scratch) shared(out)
#pragma omp parallel default(private) shared(out)
  *out = scratch = 1;
}
