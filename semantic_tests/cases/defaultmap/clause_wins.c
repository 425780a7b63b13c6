int run(int in) {
  int out = 0;
  // layers: facts = map(to: in) map(tofrom: out)
#pragma omp target defaultmap(tofrom : scalar) map(to : in)
  out = in;
  return out;
}
