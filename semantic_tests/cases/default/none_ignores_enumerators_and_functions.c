enum { LIMIT = 4 };
int twice(int);
void work(int *out) {
  // layers: facts = shared(out)
#pragma omp parallel default(none) shared(out)
  *out = twice(LIMIT);
}
