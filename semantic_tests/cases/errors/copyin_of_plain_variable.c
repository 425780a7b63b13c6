int seed;
void work(void) {
  // layers: error = threadprivate
#pragma omp parallel copyin(seed)
  seed = 1;
}
