void work(void) {
#pragma omp critical(queue)
#pragma omp parallel
  {
    // layers: error = same name
#pragma omp critical(queue)
    {}
  }
}
