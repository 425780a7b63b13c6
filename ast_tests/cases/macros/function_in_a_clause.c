#define HALF(n) ((n) / 2)
void work(int *a, int n) {
#pragma omp parallel if (HALF(n) > 1)
  a[0] = 1;
}
