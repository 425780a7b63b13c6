void work(int n) {
#pragma omp parallel private(n)
#pragma omp single firstprivate(n) // layers: error = shared|private in outer
  {}
}
