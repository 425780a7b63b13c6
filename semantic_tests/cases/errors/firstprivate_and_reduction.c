void work(int twice) {
  // layers: error = twice|firstprivate.*reduction|more than one
#pragma omp parallel firstprivate(twice) reduction(+ : twice)
  twice++;
}
