real scale; // layers: error = 'real'

void work(void) {
#pragma omp parallel
  {}
}
