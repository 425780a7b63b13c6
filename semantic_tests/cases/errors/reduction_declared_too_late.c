void work(int total) {
#pragma omp parallel reduction(merge : total) // layers: error = reduction|operand|arithmetic
  {}
#pragma omp declare reduction(merge : int : omp_out += omp_in)
}
