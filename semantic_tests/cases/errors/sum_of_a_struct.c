struct pair { int a, b; };

void work(struct pair total) {
#pragma omp parallel reduction(+ : total) // layers: error = reduction|operand|arithmetic
  {}
}
