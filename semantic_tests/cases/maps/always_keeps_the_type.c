void run(int *in, int *out, int n) {
  // layers: facts = map(to: in) map(from: out) firstprivate(n)
#pragma omp target map(always, to : in[0 : n]) map(always, from : out[ : n])
  out[n - 1] = in[n - 1];
}
