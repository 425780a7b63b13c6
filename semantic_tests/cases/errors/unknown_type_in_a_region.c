void work(void) {
#pragma omp parallel
  { real sum = 0; } // layers: error = 'real'
}
