void work(void) {
#pragma omp parallel
  ;
}
