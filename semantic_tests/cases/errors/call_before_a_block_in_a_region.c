void step(void);
void work(void) {
#pragma omp parallel
  { int n; step() { n = 1; } } // layers: error = ';'
}
