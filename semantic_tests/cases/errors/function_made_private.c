void update(void);
void work(void) {
#pragma omp parallel private(update) // layers: error = variable
  {}
}
