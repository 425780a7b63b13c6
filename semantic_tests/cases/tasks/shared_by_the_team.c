void spawn(void) {
  int result = 0;
#pragma omp parallel
#pragma omp single
  // layers: facts = shared(result)
#pragma omp task
  result = 1;
}
