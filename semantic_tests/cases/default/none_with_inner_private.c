// Only the private copy is used, so the outer construct needs no clause for it.
void work(int *out) {
  int scratch;
  // layers: facts = shared(out)
#pragma omp parallel default(none) shared(out)
  // layers: facts = private(scratch)
#pragma omp single private(scratch)
  *out = scratch = 1;
}
