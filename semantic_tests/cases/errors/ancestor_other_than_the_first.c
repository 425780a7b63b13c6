#pragma omp requires reverse_offload
void work(void) {
#pragma omp target device(ancestor : 2) // layers: error = ancestor|must evaluate to
  {}
}
