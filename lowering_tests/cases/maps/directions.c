// Each map type, and the default one.
void combine(int *in, int *out, int *both, int *scratch, int *plain, int n) {
#pragma omp target map(to : in[0 : n]) map(from : out[0 : n]) map(tofrom : both[0 : n]) \
    map(alloc : scratch[0 : n]) map(plain[0 : n])
  for (int i = 0; i < n; i++) {
    scratch[i] = in[i] + plain[i];
    out[i] = both[i] += scratch[i];
  }
}
