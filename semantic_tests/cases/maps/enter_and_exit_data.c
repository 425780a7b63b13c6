void stage(int *in, int *out, int *scratch) {
  // layers: facts = map(to: in) map(alloc: out, scratch)
#pragma omp target enter data map(to : in[0 : 4]) map(alloc : out[0 : 4], scratch[0 : 4])
  // layers: facts = map(release: in) map(from: out) map(delete: scratch)
#pragma omp target exit data map(release : in[0 : 4]) map(from : out[0 : 4]) map(delete : scratch[0 : 4])
}
