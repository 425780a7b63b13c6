// REX has made this `to`, which loses the result.
int first(void) {
  int a[16] = {0};
  // layers: facts = map(tofrom: a)
#pragma omp target
  a[0] = 1;
  return a[0];
}
