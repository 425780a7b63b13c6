void nest(void) {
  int level;
  // layers: facts = private(level)
#pragma omp parallel private(level)
  {
    level = 1;
    // layers: facts = shared(level)
#pragma omp parallel
    level = 2;
  }
}
