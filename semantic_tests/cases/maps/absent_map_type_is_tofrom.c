int run(void) {
  int count = 0;
  // layers: facts = map(tofrom: count)
#pragma omp target map(count)
  count++;
  return count;
}
