void spawn(void) {
  int done = 0;
#pragma omp parallel
  // layers: facts = shared(done)
#pragma omp task
  {
    // layers: facts = shared(done)
#pragma omp task
    done = 1;
  }
}
