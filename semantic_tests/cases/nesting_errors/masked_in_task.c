void work(void) {
#pragma omp task
#pragma omp masked // layers: error = nest|inside
  {}
}
