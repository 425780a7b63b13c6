int run(void) {
  int weights[2] = {1, 2}, scratch[2], result;
  // layers: facts = firstprivate(weights) private(scratch) map(from: result)
#pragma omp target firstprivate(weights) private(scratch) map(from : result)
  result = scratch[0] = weights[1];
  return result;
}
