const int fixed[4] = {1, 2, 3, 4};

void work(void) {
#pragma omp parallel reduction(+ : fixed[0:2]) // layers: error = const|fixed
  {}
}
