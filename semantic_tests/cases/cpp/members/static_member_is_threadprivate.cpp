struct Random {
  static int seed;
#pragma omp threadprivate(seed)
};
int Random::seed = 1;
void reseed(int start) {
  // layers: facts = threadprivate(seed) shared(start)
#pragma omp parallel
  Random::seed = start;
}
