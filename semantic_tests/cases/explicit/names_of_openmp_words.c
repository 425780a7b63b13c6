void words(void) {
  int shared = 1, private = 2, parallel = 3;
  // layers: facts = private(shared) shared(private) firstprivate(parallel)
#pragma omp parallel private(shared) shared(private) firstprivate(parallel)
  private = shared = parallel;
}
