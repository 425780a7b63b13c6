int run(void) {
  int in[2] = {1}, out[2], both[2] = {2}, scratch[2];
  // layers: facts = map(to: in) map(from: out) map(tofrom: both) map(alloc: scratch)
#pragma omp target map(to : in) map(from : out) map(tofrom : both) map(alloc : scratch)
  out[0] = scratch[0] = both[0] += in[0];
  return out[0];
}
