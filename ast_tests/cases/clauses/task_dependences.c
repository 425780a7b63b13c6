void work(int *a, int token, int n) {
#pragma omp task depend(in : token) depend(out : a[0 : n]) priority(2) final(n < 2)
  a[0] = token;
#pragma omp task depend(inout : a[1])
  a[1]++;
}
