int value[4];
int run(int value) {
  int result;
  // layers: facts = firstprivate(value) map(from: result)
#pragma omp target map(from : result)
  result = value;
  return result;
}
