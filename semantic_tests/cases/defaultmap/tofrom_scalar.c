int run(int *p) {
  int count = 0, a[2] = {0};
  // layers: facts = map(tofrom: count, a) map(pointer: p)
#pragma omp target defaultmap(tofrom : scalar)
  count = a[0] + (p != 0);
  return count;
}
