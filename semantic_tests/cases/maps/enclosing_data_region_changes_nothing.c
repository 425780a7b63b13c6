// The scalar is on the device already, yet the region gets a copy of its own.
void run(void) {
  int n = 4, a[4] = {0};
  // layers: facts = map(to: n, a)
#pragma omp target data map(to : n, a)
  // layers: facts = firstprivate(n) map(tofrom: a)
#pragma omp target
  a[0] = n;
}
