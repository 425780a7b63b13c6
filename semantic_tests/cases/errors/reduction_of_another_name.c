#pragma omp declare reduction(merge : int : omp_out += omp_in)

void work(int total) {
#pragma omp parallel reduction(blend : total) // layers: error = reduction|operand|arithmetic
  {}
}
