int seed;
#pragma omp threadprivate(seed)
void advance(void) {
  // layers: facts = threadprivate(seed)
#pragma omp parallel default(none)
  {
    int step = 1;
    seed += step;
  }
}
