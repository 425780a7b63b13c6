void work(void) {
#pragma omp parallel
  {
    int n;
#pragma omp for lastprivate(n) // layers: error = shared|private in outer
    for (int i = 0; i < 8; i++) n = i;
  }
}
