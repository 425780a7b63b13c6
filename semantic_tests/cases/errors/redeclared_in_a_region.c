void work(void) {
#pragma omp parallel
  { int n; double n; } // layers: error = twice|redefinition|conflicting
}
