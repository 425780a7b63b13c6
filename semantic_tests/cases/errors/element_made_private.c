void work(int *a) {
#pragma omp parallel private(a[0]) // layers: error = variable|expected
  {}
}
