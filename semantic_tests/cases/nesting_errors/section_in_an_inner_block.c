void work(void) {
#pragma omp sections
  {
#pragma omp parallel
    {
#pragma omp section // layers: error = section
      {}
    }
  }
}
