// layers: openmp = 5.0
int run(int *p) {
  int result, scratch[2];
  // layers: facts = map(from: result) map(alloc: scratch) map(to: p)
#pragma omp target defaultmap(from : scalar) defaultmap(alloc : aggregate) defaultmap(to : pointer)
  result = scratch[0] = p != 0;
  return result;
}
