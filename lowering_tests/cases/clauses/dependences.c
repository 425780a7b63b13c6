// The runtime hears of every item, also from a taskwait and from a target region.
// layers: kernels = 1
int pipeline(int *stages, int n) {
  int token = 0;
#pragma omp parallel
#pragma omp single
  {
#pragma omp task depend(out : token) shared(token)
    token = 1;
#pragma omp task depend(in : token) depend(inout : stages[1 : n]) shared(token)
    stages[1] += token;
#pragma omp target map(tofrom : stages[0 : 2]) depend(inout : stages[1 : n])
    stages[0] = stages[1];
#pragma omp taskwait depend(in : token)
  }
  return token;
}
