void work(int *p) {
#pragma omp parallel reduction(+ : p) // layers: error = reduction|operand|arithmetic
  {}
}
