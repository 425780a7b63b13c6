#define N 8
void work(int *a) {
#pragma omp target map(from:a[0:N])
  a[0] = 1;
}
