void work(int *p) {
#pragma omp task depend(iterator(step = 0 : 4), in : p[step]) depend(out : p[step]) // layers: error = step
  {}
}
