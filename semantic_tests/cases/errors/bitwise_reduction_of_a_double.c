void work(double bits) {
#pragma omp parallel reduction(& : bits) // layers: error = reduction|operand|arithmetic
  {}
}
