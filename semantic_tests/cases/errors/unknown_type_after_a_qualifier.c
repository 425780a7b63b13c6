void work(void) {
#pragma omp parallel
  {
    const real *scale; // layers: error = 'real'
  }
}
