// layers: openmp = 5.0
int last(void) {
  int value = 0;
  // layers: facts = target map(tofrom: value)
  // layers: facts = for lastprivate(value)
#pragma omp target parallel for lastprivate(value)
  for (int i = 0; i < 8; i++) value = i;
  return value;
}
