extern int table[];
void work(void) {
#pragma omp parallel private(table) // layers: error = incomplete
  {}
}
