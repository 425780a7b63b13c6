#define SHARING private(scratch) shared(a)
void work(int *a) {
  int scratch;
#pragma omp parallel SHARING
  a[0] = scratch = 1;
}
