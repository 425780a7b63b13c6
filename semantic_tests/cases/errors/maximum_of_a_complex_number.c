void work(double _Complex z) {
#pragma omp parallel reduction(max : z) // layers: error = reduction|operand|arithmetic
  {}
}
