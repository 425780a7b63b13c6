void work(void) {
  { int gone = 0; }
  // layers: error = gone
#pragma omp parallel firstprivate(gone)
  {}
}
