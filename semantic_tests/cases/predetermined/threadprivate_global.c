int seed;
#pragma omp threadprivate(seed)
void advance(int step) {
  // layers: facts = threadprivate(seed) shared(step)
#pragma omp parallel copyin(seed)
  seed += step;
}
