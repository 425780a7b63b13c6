// layers: openmp = 5.0
void run(int n) {
  int a[2] = {0};
  // layers: facts = firstprivate(n) map(tofrom: a)
#pragma omp target defaultmap(default)
  a[0] = n;
}
