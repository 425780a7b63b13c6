void spawn(int value) {
  // layers: facts = firstprivate(value)
#pragma omp task
  // layers: facts = shared(value)
#pragma omp parallel
  value++;
}
