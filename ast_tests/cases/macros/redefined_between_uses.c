#define WIDTH 2
void work(int *a) {
#pragma omp parallel num_threads(WIDTH)
  a[0] = 1;
#undef WIDTH
#define WIDTH 3
#pragma omp parallel num_threads(WIDTH)
  a[1] = 1;
}
