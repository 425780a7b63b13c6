void work(void) {
#pragma omp parallel
  {
#pragma omp cancellation point sections // layers: error = nest|inside
  }
}
