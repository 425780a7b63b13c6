// `shared` belongs to `teams`; `target` still copies the scalar.
void run(int n) {
  int out[2];
  // layers: facts = target firstprivate(n)
  // layers: facts = teams shared(n)
#pragma omp target teams shared(n)
  out[0] = n;
}
