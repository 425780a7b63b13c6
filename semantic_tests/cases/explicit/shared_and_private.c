void scale(int *out, int n) {
  int scratch;
  // layers: facts = shared(out, n) private(scratch)
#pragma omp parallel shared(out, n) private(scratch)
  {
    scratch = 2 * n;
    *out = scratch;
  }
}
