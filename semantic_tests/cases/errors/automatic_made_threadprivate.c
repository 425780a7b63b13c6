void work(void) {
  int count;
#pragma omp threadprivate(count) // layers: error = static|automatic
}
