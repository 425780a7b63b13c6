void work(int *in, int *out, int n) {
#pragma omp target data map(to : in[0 : n]) map(from : out[0 : n])
  {
#pragma omp target
    out[0] = in[0];
#pragma omp target update from(out[0 : 1])
#pragma omp target update to(in[1 : n - 1]) nowait
  }
}
