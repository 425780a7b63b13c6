void clear(void) {
  int a[64], i;
  // layers: facts = map(tofrom: a)
#pragma omp target
  // layers: facts = shared(a)
#pragma omp teams
  // layers: facts = private(i)
#pragma omp distribute
  for (i = 0; i < 64; i++) a[i] = 0;
}
