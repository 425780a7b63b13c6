// layers: openmp = 5.0
int run(int in) {
  int out;
  // layers: facts = firstprivate(in) map(from: out)
#pragma omp target defaultmap(none) firstprivate(in) map(from : out)
  out = in;
  return out;
}
