int first(void) {
  int a[16] = {1}, result;
  // layers: facts = map(tofrom: a) map(from: result)
#pragma omp target map(from : result)
  result = a[0];
  return result;
}
