#pragma omp declare reduction(later : int * : omp_out = omp_in)

void work(long *p) {
#pragma omp parallel reduction(later : p) // layers: error = reduction|operand|arithmetic
  {}
}
