typedef const int constant;

void work(constant fixed) {
#pragma omp parallel private(fixed) // layers: error = const|fixed
  {}
}
