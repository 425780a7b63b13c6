void once(int *out) {
  int scratch, seed = 4;
  // layers: facts = shared(seed, out)
#pragma omp parallel
  // layers: facts = private(scratch) firstprivate(seed)
#pragma omp single private(scratch) firstprivate(seed)
  {
    scratch = seed + 1;
    *out = scratch;
  }
}
