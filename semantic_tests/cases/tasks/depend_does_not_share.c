void use(int);
void spawn(void) {
  int token = 0;
  // layers: facts = firstprivate(token)
#pragma omp task depend(inout : token)
  use(token);
}
