enum { RED };

void work(void) {
#pragma omp parallel shared(RED) // layers: error = variable
  {}
}
