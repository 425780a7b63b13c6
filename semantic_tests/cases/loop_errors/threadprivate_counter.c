int i;
#pragma omp threadprivate(i)
void work(void) {
#pragma omp simd
  for (i = 0; i < 8; i++) {} // layers: error = threadprivate
}
