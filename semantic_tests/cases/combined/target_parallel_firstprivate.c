void run(void) {
  int weights[2] = {1, 2}, out[2];
  // layers: facts = target firstprivate(weights) map(tofrom: out)
  // layers: facts = parallel firstprivate(weights) shared(out)
#pragma omp target parallel firstprivate(weights)
  out[0] = weights[0];
}
