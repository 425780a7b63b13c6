#pragma omp declare reduction(merge : int : omp_out |= omp_in) initializer(omp_priv = 0)
int work(void) {
  int bits = 0;
#pragma omp parallel reduction(merge : bits)
  bits |= 1;
  return bits;
}
