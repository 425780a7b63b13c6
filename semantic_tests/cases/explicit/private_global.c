int counter;
void reset(void) {
  // layers: facts = private(counter)
#pragma omp parallel private(counter)
  counter = 0;
}
