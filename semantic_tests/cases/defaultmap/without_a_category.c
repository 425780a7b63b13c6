// layers: openmp = 5.0
void run(int n) {
  int a[2] = {0};
  // layers: facts = map(to: n, a)
#pragma omp target defaultmap(to)
  a[0] = n;
}
