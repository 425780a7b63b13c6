void work(int *p) {
#pragma omp task depend(iterator(k = 0 : missing), in : p[k]) // layers: error = missing
  {}
}
