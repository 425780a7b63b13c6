void clear(int *p) {
  // layers: facts = map(tofrom: p)
#pragma omp target data map(tofrom : p[0 : 4])
  // layers: facts = map(pointer: p)
#pragma omp target
  p[0] = 0;
}
