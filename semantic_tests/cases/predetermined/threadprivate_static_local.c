void advance(void) {
  static int calls;
#pragma omp threadprivate(calls)
  // layers: facts = threadprivate(calls)
#pragma omp parallel
  calls++;
}
