void work(int n) {
#pragma omp target map(n) firstprivate(n) // layers: error = map
  n++;
}
