#define ADD(to, amount)       \
  do {                        \
    _Pragma("omp atomic")     \
    (to) += (amount);         \
  } while (0)
void work(int *a) {
#pragma omp parallel
  {
    ADD(a[0], 1);
    ADD(a[1], 2);
  }
}
