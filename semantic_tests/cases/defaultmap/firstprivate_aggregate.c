// layers: openmp = 5.0
void run(void) {
  int a[2] = {0};
  // layers: facts = firstprivate(a)
#pragma omp target defaultmap(firstprivate : aggregate)
  a[0] = a[1];
}
