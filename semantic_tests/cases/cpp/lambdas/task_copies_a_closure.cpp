void run(int seed, int *out) {
  auto next = [seed](int step) { return seed + step; };
  // layers: facts = firstprivate(next, out)
#pragma omp task
  *out = next(1);
}
