int seed;
#pragma omp threadprivate(seed)
void work(void) {
  // layers: error = threadprivate
#pragma omp parallel private(seed)
  seed = 1;
}
