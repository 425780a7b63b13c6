int spawn(void) {
  int result = 0;
  // layers: facts = shared(result)
#pragma omp task default(shared)
  result = 1;
#pragma omp taskwait
  return result;
}
