#define EXTRA
void work(int *a) {
#pragma omp single EXTRA nowait
  a[0] = 1;
}
