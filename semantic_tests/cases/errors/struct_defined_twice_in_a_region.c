void work(void) {
#pragma omp parallel
  {
    struct pair { int a; };
    struct pair { int b; }; // layers: error = twice|redefinition
  }
}
